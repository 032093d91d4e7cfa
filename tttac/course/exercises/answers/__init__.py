"""The reference answers that are not already a part of the learner."""
