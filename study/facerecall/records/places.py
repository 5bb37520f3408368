"""Where a study keeps what is private, and what derives from its logs."""

PRIVATE, VISITORS = "private", "private/visitors.csv"
VISITOR_COLUMNS = ("id", "panel", "panel_id", "panel_study", "panel_session", "browser")

# Under results/.
PUBLICATION, EXPORT, EXPORT_FACES = "publication", "export", "export_faces.csv"
DERIVED = ("tables", "notebooks", "report.html", PUBLICATION, EXPORT, EXPORT_FACES)
