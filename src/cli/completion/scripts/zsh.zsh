# Tab completion for rimz in zsh. Load it with: source <(COMPLETE=zsh rimz)
_rimz_complete() {
  local -a lines candidates
  lines=("${(@f)$(COMPLETE=zsh command rimz -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null </dev/null)}")
  candidates=("${(@)lines[2,-1]}")
  case $lines[1] in
  files) compset -P 1 '--*='; _files ;;
  directories) compset -P 1 '--*='; _files -/ ;;
  *) _describe rimz candidates ;;
  esac
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
compdef _rimz_complete rimz
