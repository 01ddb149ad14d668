"""What all jobs share in scoring a recording and advising on it."""
