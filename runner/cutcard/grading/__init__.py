"""From results to marks: the rubric applied, feedback, gradebooks, appeals and the starter kit."""
