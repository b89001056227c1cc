# Moves the room's bin directory to the front of PATH. Read by sh, bash and zsh, under any of their options.
case ${PATH-} in
"$_rimz_room/bin" | "$_rimz_room/bin":*) ;;
*)
  _rimz_rest=${PATH:+:$PATH}:
  case $_rimz_rest in
  *:"$_rimz_room/bin":*) _rimz_rest=${_rimz_rest%%:"$_rimz_room/bin":*}:${_rimz_rest#*:"$_rimz_room/bin":} ;;
  esac
  export PATH="$_rimz_room/bin${_rimz_rest%:}"
  unset _rimz_rest
  ;;
esac
