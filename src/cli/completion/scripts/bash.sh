# Tab completion for rimz in bash. Load it with: source <(COMPLETE=bash rimz)
_rimz_complete() {
  local kind line
  COMPREPLY=()
  # Replies are read as lines, never through compgen, which would run a $(...) in a name.
  {
    IFS= read -r kind
    while IFS= read -r line; do COMPREPLY+=("$line"); done
  } < <(COMPLETE=bash command rimz -- "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null)
  case $kind in
  files) compopt -o default 2>/dev/null ;;
  directories) compopt -o dirnames 2>/dev/null ;;
  esac
  return 0
}
complete -F _rimz_complete rimz
