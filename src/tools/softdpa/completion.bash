# shellcheck shell=bash
# Completes softdpa's commands, options and settings, which it takes from the program's own help.

_softdpa_words() {
  local help commands=() word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word =~ ^[a-z][a-z-]*$ ]] || break
    help=$("$1" "${commands[@]}" --help 2>/dev/null)
    [[ $help == *$'\n'"  $word "* ]] || break
    commands+=("$word")
  done
  help=$("$1" "${commands[@]}" --help 2>/dev/null)
  if [[ $2 == -* ]]; then
    grep -oE '^ {1,8}(-[^ ]+ ?)+' <<<"$help" | grep -oE -- '--[a-z][a-z0-9_-]*'
  else
    sed -nE '/^(Subcommands|Commands):/,/^$/s/^  ([a-z][a-z-]*) .*/\1/p' <<<"$help"
  fi
}

_softdpa() {
  local program=${1/#\~/$HOME} current=$2 previous=$3 index words
  for ((index = 1; index < COMP_CWORD; index++)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    # What follows is another program's.
    if declare -F _command_offset >/dev/null; then
      _command_offset $((index + 1))
    elif ((index + 1 == COMP_CWORD)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$current")
    fi
    return
  done
  if [[ $previous == --set && ${COMP_WORDS[1]} != pcc ]]; then
    words=$("$program" settings | sed -nE 's/^([a-z0-9_]+) \(.*/\1=/p')
    compopt -o nospace 2>/dev/null
  else
    words=$(_softdpa_words "$program" "$current")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _softdpa softdpa
