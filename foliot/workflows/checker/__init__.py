"""The process in which slow checks of parameters are done."""
