"""The world as pure code: `decide` turns a command into events or a refusal, and `apply` folds events into state."""
