"""The embedded llama.cpp server and its model file."""
