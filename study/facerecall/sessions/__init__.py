"""Running people: a session and its views, enrolment, counts and withdrawal."""
