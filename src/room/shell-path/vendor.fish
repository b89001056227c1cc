# fish reads this before config.fish, so the room's bin directory is moved to the front of PATH again afterwards.
set -g _rimz_bin (string replace -r '/pane-shells/fish/vendor_conf.d/[^/]*$' /bin -- (status filename))

function _rimz_path --on-event fish_prompt --on-event fish_preexec
    test "$PATH[1]" = "$_rimz_bin"; and return
    set -l rest
    for entry in $PATH
        test "$entry" = "$_rimz_bin"; or set -a rest $entry
    end
    set -gx PATH $_rimz_bin $rest
end
_rimz_path

if not status is-interactive
    function _rimz_path_changed --on-variable PATH
        _rimz_path
    end
end
