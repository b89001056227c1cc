# Read by bash before each prompt: its only hook that comes after .bashrc.
. "$_rimz_room/pane-shells/path.sh"
# What .bashrc added to PROMPT_COMMAND calls functions that a child shell may lack, and is exported only because of us.
if [ -z "${RIMZ_USER_PROMPT_COMMAND-}" ] && [ "${PROMPT_COMMAND-}" != "$_rimz_hook" ]; then export -n PROMPT_COMMAND; fi
# Prompt commands after this one show the exit status of the user's command.
return "$_rimz_status"
