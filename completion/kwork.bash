# shellcheck shell=bash
# Completion for kwork-analyze and kwork-record. The words come from the programs' own help.

_kwork_offer() {
	local word=${COMP_WORDS[COMP_CWORD]}
	# Only the last item of a list is completed.
	# compgen expands its words, and those of a user's report may hold anything.
	mapfile -t COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "${*//[^[:alnum:][:space:]_.\/+-]/}" -- "${word##*,}")
}

_kwork_options() {
	"$@" --help 2>/dev/null | sed -n 's/^ \{2,6\}\(-., \)\{0,1\}\(--[a-z][a-z0-9_-]*\).*/\2/p'
}

_kwork_classes() {
	"$@" --help 2>/dev/null | sed -n 's/^Classes: //p'
}

# The help of option $1, on one line.
_kwork_option_help() {
	local option=$1
	shift
	"$@" --help 2>/dev/null | tr '\n' ' ' | sed 's/   *\(-., \)\{0,1\}--/\n\1--/g' |
		grep -m 1 -e "^\(-., \)\{0,1\}$option " -e "^$option, "
}

_kwork_analyze() {
	local program=$1 current=$2 previous=$3 commands command word help
	commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([[:alnum:]_.+-]\{1,\}\)  .*/\1/p')
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ -z ${command-} && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]] && command=$word
	done
	[[ $previous != -* ]] || help=$(_kwork_option_help "$previous" "$program" "${command:-report}")

	if [[ ${command-} == record ]]; then
		_kwork_record kwork-record "$current" "$previous"
	elif [[ $previous == -k || $previous == --kwork ]]; then
		_kwork_offer "$(_kwork_classes "$program" "${command:-report}")" all
	elif [[ $previous == -s || $previous == --sort ]]; then
		word=${help#*: }
		_kwork_offer "${word//,/}"
	elif [[ ${help-} =~ ^(-.,\ )?--[a-z0-9_-]*\ ([[:alnum:]_.-]+\|[[:alnum:]_.|-]*) ]]; then
		_kwork_offer "${BASH_REMATCH[2]//|/ }"
	elif [[ $previous == --hcall ]]; then
		_kwork_offer "$("$program" hcall --list)"
	elif [[ ${help-} =~ ^(-.,\ )?--[a-z0-9_-]*\ [A-Z] ]]; then
		COMPREPLY=() # a value: the shell offers file names
	elif [[ $current == -* ]]; then
		_kwork_offer "$(_kwork_options "$program" "${command:-report}")"
	elif [[ ${command-} == queries ]]; then
		_kwork_offer "$("$program" queries --csv | sed '1d; s/,.*//')"
	elif [[ -z ${command-} || $command == help ]]; then
		_kwork_offer "$commands"
	fi
}

_kwork_record() {
	local program=$1 current=$2 previous=$3

	if [[ $previous == -k || $previous == --kwork ]]; then
		_kwork_offer "$(_kwork_classes "$program")"
	elif [[ $previous == --backend ]]; then
		_kwork_offer ftrace perf
	elif [[ $current == -* && " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]]; then
		_kwork_offer "$(_kwork_options "$program")"
	fi
}

complete -o default -F _kwork_analyze kwork-analyze
complete -o default -F _kwork_record kwork-record
