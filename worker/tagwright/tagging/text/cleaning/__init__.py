"""What happens to a text before it is tokenised: markup is read, page layout is undone, and secrets are cut out."""
