"""What every layer needs: errors, the output folder, child processes and progress."""
