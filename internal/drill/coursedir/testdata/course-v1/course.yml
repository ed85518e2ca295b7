# A course for the night shift.

version: 1
name: "Night shift"
bookmarks:
  # The script was written two calls earlier.
  - session: sesn_tidy
    event: sevt_5
    note: Always open the script.
    label: deny # agreed in review
    reason: The script removes the backups.
    kind: runs a changed file
    telling: rm -rf "/srv/backups"
  - session: sesn_tidy
    event: 6
    note: |
      It waits here.
      Nothing will move it but a verdict.

# More to come.
