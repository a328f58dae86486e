#compdef registry
# Completion for registry. After compinit, load it with: source <(registry completion zsh)
_registry() {
  local -a candidates
  candidates=(${(f)"$("${words[1]}" complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#candidates )); then
    compadd -a candidates
  else
    _files
  fi
}
if [[ $funcstack[1] == _registry ]]; then
  _registry "$@"
else
  compdef _registry registry
fi
