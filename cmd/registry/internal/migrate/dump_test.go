package migrate_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/schemaregistry/schema-registry/cmd/registry/internal/migrate"
)

func schemaKey(subject string, version int) string {
	return fmt.Sprintf(`{"keytype":"SCHEMA","subject":%q,"version":%d,"magic":1}`, subject, version)
}

func schemaLine(subject string, version, id int, schema string, more ...string) string {
	return fmt.Sprintf("%s\t"+`{"subject":%q,"version":%d,"id":%d,"schema":%q%s}`,
		schemaKey(subject, version), subject, version, id, schema, strings.Join(append([]string{""}, more...), ","))
}

func dump(t testing.TB, lines ...string) *migrate.Source {
	t.Helper()
	source, err := migrate.FromDump([]byte(strings.Join(lines, "\n")+"\n"), nil)
	must(t, err)
	return source
}

// spellings is one topic as different tools print it and editors save it. Those
// with "time" in their name have timestamps.
func spellings() map[string]string {
	records := [][2]string{
		{`{"keytype":"NOOP","magic":0}`, ""},
		{schemaKey("größe", 2), `{"id":7,"schema":"{ \"not\": parsed\r\n"}`},
		{schemaKey("größe", 3), `{"id":9,"schema":"\"int\""}`},
		{schemaKey("größe", 3), ""},
	}
	spell := func(format, tombstone string) (text string) {
		for _, r := range records {
			if r[1] == "" {
				r[1] = tombstone
			}
			text += fmt.Sprintf(format, r[0], r[1])
		}
		return text
	}
	plain := spell("%s\t%s\n", "null")
	wide := func(order binary.AppendByteOrder) (data []byte) {
		for _, unit := range utf16.Encode([]rune("\uFEFF" + plain)) {
			data = order.AppendUint16(data, unit)
		}
		return data
	}
	const rpkLine = `{"topic":"_schemas","key":%q,"value":%q,"timestamp":1700000000123,"partition":0,"offset":0}` + "\n"
	const rpkIndented = "{\r\n  \"key\": %q,\"value\":%q,\r\n  \"headers\": [\r\n    {\r\n    }\r\n  ],\r\n  \"offset\": 0\r\n}\r\n"
	const kafka4Notices = `Option --property is deprecated and will be removed in a future version. Use --formatter-property instead.
The consumer rebalance protocol (KIP-848) is production-ready! Set group.protocol=consumer to try it out.
`
	return map[string]string{
		"rpk time":                     strings.ReplaceAll(spell(rpkLine, ""), `"value":"",`, ""),
		"rpk indented":                 strings.ReplaceAll(spell(rpkIndented, ""), `"value":"",`, ""),
		"Karapace V1":                  "[" + strings.TrimSuffix(spell("[%s, %s],", "null"), ",") + "]",
		"Karapace V2":                  "/V2\nnull\t00\n" + strings.ReplaceAll(spell("%X\t%X\n", ""), "\t\n", "\tnull\n"),
		"Karapace V2 saved on Windows": "\uFEFF/V2\r\n" + spell("%x\t%x\r\n", ""),
		"Kafka 4":                      kafka4Notices + plain,
		"plain":                        plain,
		"kcat -Z":                      spell("%s\t%s\n", "NULL") + "% Reached end of topic _schemas [0] at offset 4: exiting\n",
		"kcat":                         strings.TrimSuffix(spell("%s\t%s\n", ""), "\n"),
		"kcat -K:":                     spell("%s:%s\n", ""),
		"Windows":                      "\uFEFF" + spell("%s\t%s\r\n\r\n", ""),
		"UTF-16LE":                     string(wide(binary.LittleEndian)),
		"UTF-16BE":                     string(wide(binary.BigEndian)),
		"spaces":                       spell("  %s    %s \n", "null"),
		"with stderr":                  plain + "[2024-05-01 10:00:00,123] ERROR Error processing message, terminating consumer process:  (kafka.tools.ConsoleConsumer$)\norg.apache.kafka.common.errors.TimeoutException\nProcessed a total of 4 messages\n",
		"no stamp":                     spell("NO_TIMESTAMP\t%s\t%s\n", "null"),
		"console time":                 spell("CreateTime:1700000000123\tPartition:0\tOffset:17\t%s\t%s\n", "null"),
		"kcat time":                    spell("1700000000123\t%s\t%s\n", ""),
		"kcat -J time":                 strings.ReplaceAll(spell(`{"topic":"_schemas","ts":1700000000123,"key":%q,"payload":%q}`+"\n", ""), `"payload":""`, `"payload":null`),
		"time in value":                strings.ReplaceAll(plain, `"id":7`, `"id":7,"offset":3,"ts":1700000000123`),
	}
}

func TestDumpSpellings(t *testing.T) {
	t.Parallel()
	for name, text := range spellings() {
		t.Run(name, func(t *testing.T) {
			source, err := migrate.FromDump([]byte(text), nil)
			must(t, err)
			to := start(t)
			mentions(t, succeed(t, source, to.via()).Added, "1 version, 1 context")
			to.expect("GET /subjects/gr%C3%B6%C3%9Fe/versions/2", `"schema":"{ \"not\": parsed\r\n"`)
			to.expect("GET /schemas/ids/7?fetchMaxId=true", `"maxId":9`)
			if strings.Contains(name, "time") {
				to.expect("GET /schemas/ids/7", `"ts":1700000000123`)
			}
		})
	}
}

func TestBadLines(t *testing.T) {
	good := schemaLine("s", 1, 1, `"int"`)
	for line, want := range map[string]string{
		"hello":                               "print.key=true",
		`{"subject":"s","id":1,"schema":"x"}`: "print.key=true",
		"x " + good:                           "print.key=true",
		good[:20]:                             "cut short",
		schemaKey("s", 1):                     "nothing follows the key",
		good[:len(good)-1]:                    "in the value",
		good + good:                           "in the value",
		schemaKey("s", 2) + "\t{}":            `needs an "id"`,
		schemaKey("s", 0) + "\tnull":          `needs a "version"`,
		schemaLine("s", 2, -1, `"long"`):      "ids at 0",
		schemaLine("t", 1, 1, `"int"`, `"metadata":{}`):                  "line 1 gave the id 1",
		`{"keytype":"MODE"}	{"mode":"SIDEWAYS"}`:                         "not a mode",
		`{"keytype":"CONFIG"}	{"compatibilityLevel":"SOME"}`:             "SOME",
		`{"keytype":"DELETE_SUBJECT","subject":"s"}	{}`:                  `needs the "version"`,
		`{"keytype":"CONTEXT"}	{}`:                                       "starts with a dot",
		`{"keytype":"ASSOC"}	{}`:                                         "needs a resourceId",
		`{"keytype":"ORDER"}	{}`:                                         "is unknown",
		`{"key":"{\"keytype\":\"MODE\"}","offset":1,"value_size":9}`:     "--meta-only",
		`{"key":"{\"keytype\":\"MODE\"}","offset":1,"body":"{}"}`:        `neither a "value"`,
		"{\n  \"key\": ":                                                 "cut short",
		"org.apache.kafka.common.errors.TopicAuthorizationException: no": "print.key=true",
		"\xff": "neither UTF-8",
	} {
		_, err := migrate.FromDump([]byte(good+"\n\n"+line+"\n"+good), nil)
		mentions(t, err, "line 3")
		mentions(t, err, want)
	}
}

func TestDumpsThatAreRefusedWhole(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "holds no record",
		"Processed a total of 0 messages\n": "holds no record",
		`{"keytype":"NOOP"}	null`:           "holds no record",
		schemaKey("s", 1) + "\t\n":          "holds no record",
		"[]":                                "holds no record",
		"/V2\n6B6579\t00\n":                 "holds no record",
		"/V2\n7B7D\t7B7":                    "line 2: a line of a Karapace backup",
		`[[{"keytype":"NOOP"},null],`:       "starts like a Karapace backup",
		"/V3\n\x00\x00":                     "format V3",
		"\x00\x00\x01\x00\x00\x7a" + schemaKey("s", 1): "format V3",
	} {
		_, err := migrate.FromDump([]byte(text), nil)
		mentions(t, err, want)
	}
}

func TestReplay(t *testing.T) {
	t.Parallel()
	association := func(subject, value string) string {
		resource := `"resourceName":"t","resourceNamespace":"n","resourceType":"topic","associationType":"value","subject":"` + subject + `"`
		return `{"keytype":"ASSOC","tenant":"default",` + resource + "}\t" + strings.ReplaceAll(value, "...", resource)
	}
	const tie, deleted = `{...,"guid":"g","resourceId":"r","lifecycle":"WEAK"}`, `"deleted":true`
	to := start(t)
	report := succeed(t, dump(t,
		schemaLine("user", 1, 2, `["null","Part"]`, `"references":[{"name":"Part","subject":"part","version":1}]`),
		schemaLine("part", 1, 1, fixed("Part")),
		schemaLine("thief", 1, 1, `"int"`, deleted),
		schemaLine("s", 2, 3, `"long"`),
		`{"keytype":"DELETE_SUBJECT","subject":"s"}	{"subject":"s","version":5}`,
		`{"keytype":"DELETE_SUBJECT","subject":"user"}	null`,
		schemaLine("s", 1, 4, `"float"`),
		schemaLine(":.eu:s", 1, 40, `"long"`, deleted),
		`{"keytype":"CLEAR_SUBJECT","subject":":.eu:"}	{"subject":":.eu:"}`,
		`{"keytype":"CONFIG","subject":"s"}	{"compatibilityLevel":"full"}`,
		`{"keytype":"CONFIG","subject":null}	{"compatibilityLevel":"NONE"}`,
		association("part", tie), association("user", tie), association("part", "null"),
		schemaLine("high", 1, 8, `"bytes"`), schemaLine("low", 1, 6, `"bytes"`),
		schemaLine("secret", 1, 5, `"null"`, `"metadata":{"properties":{"__enc__":"x"}}`, `"md5":"AAECAwQFBgcICQoLDA0ODw=="`),
	), to.via())
	mentions(t, report.Notes, "(line 3) is skipped")
	mentions(t, report.Notes, "encrypted")
	to.expect("GET /subjects?deleted=true", `["high","low","part","s","secret","user"]`)
	for line, want := range map[string]string{
		"GET /subjects/part/versions/1/referencedby":      "[2]",
		"GET /subjects/s/versions?deletedAsNegative=true": "[1,-2]",
		"GET /config/s":                 "FULL",
		"GET /config":                   "NONE",
		"GET /associations/resources/r": `"subject":"user"`,
		"GET /schemas/guids/00010203-0405-0607-0809-0a0b0c0d0e0f": "__enc__",
		register("third", `"bytes"`):                              `"id":6`,
		register(":.eu:s", `"int"`):                               `"id":41`,
	} {
		to.expect(line, want)
	}
}

// FuzzDump checks that whatever passes as a dump can be imported and compared.
func FuzzDump(f *testing.F) {
	for _, text := range spellings() {
		f.Add([]byte(text))
	}
	f.Add([]byte(schemaLine(":.eu:s", 1, 1, "x", `"references":[{"name":"n","subject":":.:t","version":-1}]`, `"ruleSet":{}`) + `
{"keytype":"CONFIG","subject":":.eu:"}	{"alias":"a","defaultMetadata":{"tags":{"a":["b"]}}}
{"keytype":"MODE"}	{"mode":"import"}
{"keytype":"CONTEXT","context":".x"}	{}
{"keytype":"DELETE_SUBJECT","subject":":.eu:s"}	{"version":1}
{"keytype":"ASSOC"}	{"subject":"s","resourceId":"r","resourceType":"topic","associationType":"key","lifecycle":"WEAK"}
`))
	f.Add([]byte(strings.Join(redpandaRace, "\n")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if source, err := migrate.FromDump(data, nil); err == nil {
			if report := run(t, source, start(t).via()); len(report.Clashes)+len(report.Differences) > 0 {
				t.Errorf("the migration failed: %+v", report)
			}
		}
	})
}
