# Makes kwork-analyze(1): the page in the first file, with the --help of each command, in the
# second, in place of the line @COMMANDS@. `make update-man` runs it.
function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	return text
}
function add(line) {
	commands = commands line "\n"
}
function end_option() {
	if (option != "" && (option, help) in described) {
		match(option, /--[a-z-]*/)
		shared = shared ", " roff(substr(option, RSTART, RLENGTH))
	} else if (option != "") {
		described[option, help] = 1
		add(".TP\n.B " roff(option) "\n\\&" roff(help))
	}
	option = help = ""
}
NR == FNR {
	page[++page_lines] = $0
	next
}
/^Usage: / {
	add(".SS " roff($3))
	usage = $0
	sub(/^Usage: kwork-analyze [^ ]* /, "", usage)
	add(".B kwork\\-analyze " roff($3) "\n" roff(usage) "\n.PP")
	part = "summary"
	next
}
/^Options:$/ {
	part = "options"
	next
}
/^Classes: / {
	classes = $0
	next
}
/^Example:$/ {
	end_option()
	if (shared != "")
		add(".PP\nAlso: " substr(shared, 3) ".")
	if (classes != "")
		add(".PP\n" roff(classes))
	shared = classes = ""
	part = "example"
	next
}
!NF { next }
part == "options" && /^  (-., |    )--/ {
	end_option()
	sub(/^ */, "")
	option = substr($0, 1, index($0 "  ", "  ") - 1)
	$0 = substr($0, length(option) + 1)
}
{ sub(/^ */, "") }
part == "summary" { add(roff($0)) }
part == "options" && NF { help = help (help == "" ? "" : " ") $0 }
part == "example" { add(".PP\nExample:\n.EX\n" roff($0) "\n.EE") }
END {
	for (i = 1; i <= page_lines; i++)
		printf "%s", page[i] == "@COMMANDS@" ? commands : page[i] "\n"
}
