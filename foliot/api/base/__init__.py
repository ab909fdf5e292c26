"""What every route is made with."""
