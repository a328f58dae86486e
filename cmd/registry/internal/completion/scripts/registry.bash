# Completion for registry. Load it with: source <(registry completion bash)
_registry() {
  local line=${COMP_LINE:0:COMP_POINT} words candidate
  # COMP_WORDS is split at ":" and "=", which subjects and URLs hold.
  # shellcheck disable=SC2162 # Backslashes are to be read as the shell reads them.
  IFS=$' \t' read -a words <<<"$line"
  [[ $line == *[^\\]\  ]] && words+=("")
  # Readline replaces only what follows the last such character.
  local word=${words[${#words[@]} - 1]}
  local kept=${word%"${word##*[:=]}"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$(printf %q "${candidate#"$kept"}")")
  done < <("$1" complete "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _registry registry
