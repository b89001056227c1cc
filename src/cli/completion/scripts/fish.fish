# Tab completion for rimz in fish. Load it with: COMPLETE=fish rimz | source
function __rimz_complete
    set -l before (commandline --tokenize --current-process --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor | string collect)
    set -l lines (COMPLETE=fish command rimz -- $before[2..-1] "$typed" 2>/dev/null </dev/null)
    set -l flag (string match --regex -- '^--[^=]*=' "$typed")
    set -l path (string replace --regex -- '^--[^=]*=' '' "$typed")
    switch "$lines[1]"
        case files
            string join -- \n "$flag"(complete --do-complete "'' $path")
        case directories
            string join -- \n "$flag"(complete --do-complete "'' $path" | string match -- '*/')
        case '*'
            string join -- \n $lines[2..-1]
    end
end
complete --command rimz --erase
complete --command rimz --no-files --arguments '(__rimz_complete)'
