"""The bundled engine: the fifth-edition System Reference Document 5.2, for levels 1 to 5."""
