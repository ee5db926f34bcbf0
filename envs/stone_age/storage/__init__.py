"""Reading, checking and writing what Stone Age stores."""
