"""Training on labels that a teacher gives: an encoder, a chat model, or the model that is being replaced."""
