"""How each kind of step is written in a file. `engine.kinds` says what each does."""
