"""`Batch`: the calls and watches of many games on one stream, whatever carries it."""
