# Stands in for ENV or BASH_ENV, which a shell reads after its login files.
# The user's own value is expanded as the shell would have expanded it.
eval "_rimz_file=\"$_rimz_file\""
if [ -r "$_rimz_file" ]; then . "$_rimz_file"; fi
unset _rimz_file
. "$_rimz_room/pane-shells/path.sh"
