# Completion for registry. Load it with: registry completion fish | source
function __registry_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct | string unescape)
    set -l candidates (command $words[1] complete $words[2..] "$word" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$word"
    end
end
complete -c registry -f -a '(__registry_complete)'
