"""Reading, checking and writing what Rise of Tribes stores."""
