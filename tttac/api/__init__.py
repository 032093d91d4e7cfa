"""What every interface calls: agents by name, and driving a run."""
