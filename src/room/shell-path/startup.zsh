# Stands in for one of zsh's start-up files, and reads the user's own with the user's ZDOTDIR.
if [[ -n ${RIMZ_USER_ZDOTDIR-} ]]; then export ZDOTDIR=$RIMZ_USER_ZDOTDIR; else unset ZDOTDIR; fi
if [[ -r ${ZDOTDIR-$HOME}/$_rimz_file ]]; then source "${ZDOTDIR-$HOME}/$_rimz_file"; fi
unset _rimz_file

_rimz_path() {
  emulate -L zsh
  source "$_rimz_room/pane-shells/path.sh"
}
_rimz_path

if [[ -o interactive ]]; then
  # ZDOTDIR stays the user's from here on, since history and completion files are placed by it.
  precmd_functions+=(_rimz_path)
  preexec_functions+=(_rimz_path)
elif [[ -o login || -n ${ZSH_EXECUTION_STRING-} ]]; then
  # No prompt will come, so the next start-up file has to be ours too. So has that of a shell which tmux starts by `zsh -c`.
  export RIMZ_USER_ZDOTDIR=${ZDOTDIR-} ZDOTDIR=$_rimz_room/pane-shells
fi
