"""What any program needs: errors, paths, processes, progress and text tables."""
