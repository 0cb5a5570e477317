# Turns the declarations in tables.sql and views.sql into the arrays of src/store/schema.h.
# With -v header=1 it gives the prototypes of the producers instead.
# tables.sql explains their form. Anything else in those files stops the build.
function fail(cause) {
	printf "%s:%d: %s\n", FILENAME, FNR, cause >"/dev/stderr"
	failed = 1
	exit 1
}
function literal(text) {
	gsub(/[\\"?]/, "\\\\&", text)
	return "\"" text "\""
}
function add_line(text) {
	definition = definition "\n\t\t" literal(text) " \"\\n\""
}
# Ends a computed column, which began at column_start. Only a CAST gives it a type, and without one
# an index on a copy of the column does not serve a comparison with a column that has.
function add_typed_line(expression, naming,    word) {
	split(naming, word, /[ ,]+/)
	add_line(expression " AS " (index(" " texts " ", " " word[3] " ") ? "TEXT" : "INTEGER") ")" naming)
	definition = substr(definition, 1, column_start) "CAST(" substr(definition, column_start + 1)
}
function set(member, value) {
	members = members "\t\t." member " = " value ",\n"
}
function set_function(member, name, parameters) {
	set(member, "PRODUCER(" name ")")
	if (!is_declared[name]++)
		prototypes = prototypes "void " name "(" parameters ");\n"
	has_producer = 1
}
function take_seeking(clause, facts,    part) {
	if (!(facts in index_of))
		fail(facts " is not declared above")
	sought = facts
	split(substr(clause, length("seeks " facts " by ") + 1), part, " in ")
	seeking = seeking ", .facts = " literal(facts) ", .times = " literal(part[1])
	if (part[2] == "order" && part[1] !~ / /)
		seeking = seeking ", .is_in_order = true"
	else if (part[2] in index_of)
		seeking = seeking ", .totals = " literal(part[2])
	else if (part[2])
		fail("a view seeks by one column in order, or in a table of totals")
}
# Puts the fact's id before the columns of the view. A view that filters another seeks as that does.
function end_seeking(    query, word, alias) {
	query = substr(definition, head_size + 1)
	if (sought) {
		if (!match(query, "[ ,]" sought " AS [a-z]+"))
			fail(name " must read " sought " AS some name")
		split(substr(query, RSTART + 1, RLENGTH - 1), word, " ")
		alias = word[3]
		if (!sub(/^\n\t\t"SELECT"/, "& \" " alias ".id AS \\\"row id\\\",\"", query))
			fail(name " must start with SELECT on a line of its own")
		if (index(query, "\"  " alias ".id,"))
			seeking = seeking ", .shows_id = true"
	} else if (match(query, /^\n\t\t"SELECT \* FROM [a-z_]+ WHERE /)) {
		split(substr(query, 1, RLENGTH), word, " ")
		if (!(word[4] in query_of))
			return
		seeking = seeking_of[word[4]]
		query = "\"SELECT * FROM (\"" query_of[word[4]] " \") WHERE " substr(query, RLENGTH + 1)
	} else {
		return
	}
	set("seeking", "{ .query = " (query_of[name] = query) (seeking_of[name] = seeking) " }")
}
function take_clause(clause,    word) {
	split(clause, word, " ")
	if (clause ~ /^version [0-9]+$/) {
		set("version", version = word[2])
		newest = version + 0 > newest ? version + 0 : newest
	} else if (clause ~ /^facts [a-z_]+$/) {
		fact = word[2]
		has_producer = 1
	} else if (clause ~ /^sums [a-z_]+ with [a-z_]+$/) {
		if (!(word[2] in index_of))
			fail(word[2] " is not declared above")
		set("summed", "&schema_tables[" index_of[word[2]] "]")
		set_function("sum", word[4], "struct totals *totals, const void *fact")
	} else if (clause ~ /^watched by [a-z_]+$/) {
		set_function("watch", word[3], "struct loader *loader, const struct event *event")
	} else if (clause ~ /^filled by [a-z_]+$/) {
		set_function("fill", word[3], "struct loader *loader")
	} else if (clause ~ /^seeks [a-z_]+ by [a-z_ ]+$/) {
		take_seeking(clause, word[2])
	} else if (clause ~ /^never null [a-z_ ]+$/) {
		seeking = seeking ", .never_null = " literal(substr(clause, length("never null ") + 1))
	} else if (clause ~ /^unites [a-z_ ]+$/) {
		clause = substr(clause, length("unites ") + 1)
		gsub(/ /, "\", \"", clause)
		set("parts", "(const char *const[]){ \"" clause "\", NULL }")
	} else if (word[1] == "needs") {
		set("needs", literal(substr(clause, length("needs ") + 1)))
	} else if (word[1] == "text") {
		set("text_columns", literal(texts = substr(clause, length("text ") + 1)))
	} else if (clause ~ /^(always|in summaries|only in summaries|numbered on demand|readable in part)$/) {
		has_producer += clause == "only in summaries"
		gsub(/ /, "_", clause)
		set("is_" clause, "true")
	} else {
		fail("unknown clause '" clause "'")
	}
}
function end_declaration() {
	if (!version)
		fail(name " states no version")
	set("name", literal(name))
	set("definition", definition)
	if (kind == "VIEW") {
		end_seeking()
		views = views "\t{\n" members "\t},\n"
	} else {
		if (!has_producer)
			fail(name " has no producer")
		set("columns", "(const struct schema_column[]){\n" (columns_of[name] = columns) "\t\t}")
		set("column_count", count_of[name] = column_count)
		if (fact) {
			set("is_facts", "true")
			set("fact_kind", "FACT_" toupper(fact))
			set("fact_integers", column_count - 1 - text_count)
			checks = checks "CHECK_FACT(struct " fact "_fact, " column_count - 1 - text_count ", " text_count + 0 ");\n"
		}
		definition_of[name] = body
		index_of[name] = table_count++
		tables = tables "\t{\n" members "\t},\n"
	}
	kind = members = definition = body = columns = fact = texts = sought = seeking = previous = ""
	version = has_producer = column_count = text_count = 0
}
!kind && /^--: / {
	clause_count = split(substr($0, 5), clauses, ", ")
	for (i = 1; i <= clause_count; i++)
		take_clause(clauses[i])
	next
}
!kind && /^(--.*|[ \/]\*.*)?$/ { next }
!kind && /^CREATE TABLE [a-z_]+ AS SELECT \* FROM [a-z_]+ WHERE 0; -- / {
	if (!($8 in index_of))
		fail($8 " is not declared above")
	name = $3
	add_line("(" substr($0, index($0, " -- ")))
	definition = definition definition_of[$8]
	columns = columns_of[$8]
	column_count = count_of[$8]
	end_declaration()
	next
}
!kind && /^CREATE (TABLE [a-z_]+ \(|VIEW [a-z_]+ AS) -- / {
	kind = $2
	name = $3
	add_line(substr($0, length("CREATE " kind " " name " ") + 1))
	head_size = length(definition)
	next
}
kind == "VIEW" {
	is_last = sub(/;$/, "") || sub(/; -- /, " -- ")
	if ($0 ~ /^  [^ ]/ && previous ~ /^SELECT$|, -- /)
		column_start = length(definition) + length("\n\t\t\"  ")
	else if ($0 !~ /^    /)
		column_start = 0
	previous = $0
	if (column_start && $0 !~ /^  ([a-z_.]+|CAST.*) AS / && match($0, / AS [a-z_]+,? -- /))
		add_typed_line(substr($0, 1, RSTART - 1), substr($0, RSTART))
	else
		add_line($0)
	if (is_last)
		end_declaration()
	next
}
kind == "TABLE" && /^  [a-z_]+( INTEGER| TEXT)?( PRIMARY KEY| REFERENCES [a-z_]+)?,? -- / {
	target = $3 == "REFERENCES" ? $4 : ""
	sub(/,/, "", target)
	column = $1
	sub(/,/, "", column)
	columns = columns "\t\t\t{ " literal(column) ", " (target ? literal(target) : "NULL") " },\n"
	column_count++
	if ($2 ~ /^TEXT/)
		text_count++
	else if (fact && text_count)
		fail("a fact's integers come before its texts")
	add_line($0)
	next
}
kind == "TABLE" && $0 == ");" {
	definition = definition " \")\""
	body = substr(definition, head_size + 1)
	end_declaration()
	next
}
{ fail("expected a table, a view or a column, with its description") }
END {
	if (failed)
		exit 1
	print "/* Generated by queries/schema/registry.awk. */"
	if (header) {
		print "#pragma once\n\n#include \"store/schema.h\"\n\n" prototypes
		exit
	}
	print "#include \"queries/producers.h\"\n"
	print "/* The loadable extension only reads tables. */"
	print "#ifdef KWORK_EXTENSION\n#define PRODUCER(name) NULL\n#else\n#define PRODUCER(name) name\n#endif\n\n" checks
	print "const unsigned schema_version = " newest ";"
	print "const size_t schema_table_count = " table_count ";\n"
	print "const struct schema_table schema_tables[] = {\n" tables "\t{ 0 },\n};\n"
	print "const struct schema_view schema_views[] = {\n" views "\t{ 0 },\n};"
}
