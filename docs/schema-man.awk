# Makes kwork-schema(7) from the comments in queries/schema/tables.sql and views.sql.
function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/--/, "\\-\\-", text)
	return "\\&" text
}
function comment() {
	return roff(substr($0, index($0, " -- ") + 4))
}
BEGIN {
	print ".TH KWORK\\-SCHEMA 7 \"\" kwork \"Miscellaneous\""
	print ".SH NAME\nkwork\\-schema \\- the tables and views that kwork\\-analyze makes of a trace"
	print ".SH DESCRIPTION"
	print "Each kind of event also has a table"
	print ".BI ev_ system _ event\nwith"
	print ".BR ts \", \" common_cpu \", \" common_tid\nand a column for each of its fields."
}
FNR == 1 {
	print (FILENAME ~ /views/ ? ".SH VIEWS" : ".SH TABLES")
}
/^-- / {
	if (!in_remark)
		print ".PP"
	in_remark = 1
	print roff(substr($0, 4))
	next
}
{ in_remark = 0 }
/^[ \/]\*/ { next }
/^CREATE / {
	print ".SS " $3 "\n" comment()
	in_table = $2 == "TABLE"
	next
}
/^ .* -- / {
	name = substr($0, 1, index($0, " -- ") - 1)
	sub(/[,;]$/, "", name)
	sub(/.*[ .]/, "", name)
	print ".TP 22\n.B " (in_table ? $1 : name) "\n" comment()
}
END {
	print ".SH SEE ALSO\n.BR kwork\\-analyze (1),\n.BR sqlite3 (1)"
}
