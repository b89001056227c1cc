# Sourced by the hook command of each agent; RimZ rewrites this file. It stores the report and never waits for us.
#   $1 the agent's kind    $2 the route: pane, or all for agents that run hooks outside their pane
#   $3 set when the caller's own command comes next and needs the same input    $pid the reporting process
{
  set -C
  # Exclusive create, so that a reused pid overwrites nothing.
  claim() {
    n=0
    until true >"$1/p/$$.$n"; do
      n=$((n + 1))
      [ -d "$1/p" ] && [ $n -lt 20000 ] || return
    done
  }
  # A line begins with a space, which parts it from one that a full disk cut short.
  from="$1 $2 ${pid:-$PPID} ${RIMZ_AGENT_ID:--} ${TMUX_PANE:-${ZELLIJ_PANE_ID:--}}"

  if [ "$2" = pane ]; then
    [ -n "$RIMZ_SPOOL" ] && claim "$RIMZ_SPOOL" || return
    cat >>"$RIMZ_SPOOL/p/$$.$n"
    # Opened before the server hears of the file, and so before it can remove it.
    [ -z "$3" ] || exec <"$RIMZ_SPOOL/p/$$.$n"
    echo " $$.$n $from" >>"$RIMZ_SPOOL/log"
    [ -z "$3" ] || return
    exit 0
  fi

  # Each open room has a link here, named after the pid of its multiplexer.
  first=
  for room in "${hook%/*/*}"/open/*; do
    name=${room##*/}
    kill -0 "${name%%.*}" && claim "$room" || continue
    if [ -z "$first" ]; then
      first=$room name1=$$.$n
      cat >>"$room/p/$name1"
    else
      cat "$first/p/$name1" >>"$room/p/$$.$n"
      echo " $$.$n $from" >>"$room/log"
    fi
  done
  [ -n "$first" ] || return
  echo " $name1 $from" >>"$first/log"
  exit 0
} 2>/dev/null
