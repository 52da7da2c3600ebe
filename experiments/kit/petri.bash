# Bash completion for petri.

_petri() {
  local word=${COMP_WORDS[COMP_CWORD]} petri=${COMP_WORDS[0]} words
  if [ "$COMP_CWORD" = 1 ]; then
    words=$("$petri" --help | awk '$1 == "petri" { print $2 }')
  elif [[ $word == -* ]]; then
    words=$("$petri" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -e '--[a-z-]\+' | sort -u)
  else
    case ${COMP_WORDS[1]}:$COMP_CWORD in
    new:2) words="collector allocator loader observer" ;;
    reference:2) words="settings options" ;;
    plugins:2) words=$("$petri" plugins | awk 'NR > 1 { print $2 }') ;;
    run:2 | experiment:2) ;;
    run:* | experiment:*)
      [[ -z $word || ${COMP_WORDS[COMP_CWORD - 1]} == --out ]] ||
        words=$("$petri" reference settings | sed -n 's/^| `\([^`]*\)`.*/\1=/p')
      compopt -o nospace 2>/dev/null
      ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _petri petri
