"""Reading, checking and writing what Cro-Magnon stores."""
