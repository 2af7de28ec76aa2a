"""`make demo`: three incidents, through the real server and the stand-in for GitHub."""
