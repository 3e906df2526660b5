"""What is taken out of a text before it is read: markup, headers and signatures."""
