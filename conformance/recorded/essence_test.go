package recorded

import "testing"

func TestLeeway(t *testing.T) {
	get, post := step{Method: "GET"}, step{Method: "POST"}
	for _, c := range []struct {
		name      string
		step      step
		want, got string
		agree     bool
	}{
		{"key order", get, `{"a":1,"b":2}`, `{"b":2,"a":1}`, true},
		{"extra key", get, `{"a":1}`, `{"a":1,"b":null}`, false},
		{"number as text", get, `{"id":1}`, `{"id":"1"}`, false},
		{"null for a list", get, `[]`, `null`, false},
		{"list order", get, `[1,2]`, `[2,1]`, false},
		{"unordered list", step{Unordered: true}, `[1,2]`, `[2,1]`, true},
		{"unordered list with a repeat", step{Unordered: true}, `[1,2]`, `[2,1,1]`, false},
		{"plain text", get, `"message A {}\n"`, "message A {}\n", true},
		{"no content", get, `""`, ``, true},
		{"timestamp's value", get, `{"ts":1}`, `{"ts":2}`, true},
		{"timestamp left out of a read", get, `{"schema":"x","ts":1}`, `{"schema":"x"}`, false},
		{"timestamp left out of a lookup", post, `{"schema":"x","ts":1,"deleted":false}`, `{"schema":"x"}`, true},
		{"ignored value", step{Ignore: []string{"a"}}, `[{"a":1}]`, `[{"a":2}]`, true},
		{"ignored key left out", step{Ignore: []string{"a"}}, `{"a":1}`, `{}`, false},
		{"wording", get, `{"error_code":40401,"message":"-"}`, `{"error_code":40401,"message":"no such subject"}`, true},
		{"error code", get, `{"error_code":40401,"message":"-"}`, `{"error_code":40402,"message":"-"}`, false},
		{"empty message", get, `{"error_code":40401,"message":"-"}`, `{"error_code":40401,"message":""}`, false},
		{"error type in a message", post,
			`{"error_code":409,"message":"errorType:'A'"}`, `{"error_code":409,"message":"errorType:'B'"}`, false},
		{
			"set of error types", post,
			`{"is_compatible":false,"messages":["errorType:'A'","errorType:'B'"]}`,
			`{"is_compatible":false,"messages":["{errorType:\"B\"} {errorType:'A'}","errorType:'A'","advice"]}`, true,
		},
		{"messages on a pass", post, `{"is_compatible":true,"messages":[]}`, `{"is_compatible":true,"messages":["note"]}`, false},
	} {
		want, got := c.step.essence([]byte(c.want)), c.step.essence([]byte(c.got))
		if (want == got) != c.agree {
			t.Errorf("%s: %s against %s, want agreement to be %v", c.name, want, got, c.agree)
		}
	}
}
