"""SillyTavern's character cards and lorebooks."""
