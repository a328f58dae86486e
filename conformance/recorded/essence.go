package recorded

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// essence prints an answer to the step without the parts that may differ from Confluent's,
// such as timestamps and the wording of messages. Two answers agree exactly when they
// print the same.
func (st step) essence(body []byte) string {
	if !json.Valid(body) {
		return strconv.Quote(string(body)) // A recording holds such a body as a JSON string.
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // It is valid.
	return st.print(value)
}

func (st step) print(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return st.printObject(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = st.print(item)
		}
		if st.Unordered {
			slices.Sort(items)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case string:
		return strconv.Quote(value)
	}
	return fmt.Sprint(value)
}

func (st step) printObject(object map[string]any) string {
	if code, isError := object["error_code"]; isError {
		message, _ := object["message"].(string)
		return fmt.Sprintf("{error %s, %s}", st.print(code), printMessages(message))
	}
	if messages, verbose := object["messages"].([]any); verbose && object["is_compatible"] != nil {
		texts := make([]string, len(messages))
		for i, message := range messages {
			texts[i] = fmt.Sprint(message)
		}
		return fmt.Sprintf("{compatible %s, %s}", st.print(object["is_compatible"]), printMessages(texts...))
	}

	_, holdsSchema := object["schema"]
	var members []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		// The answer to a registration or a lookup may have or lack these two.
		optional := st.Method == http.MethodPost && holdsSchema && (key == "ts" || key == "deleted")
		isTimestamp := key == "ts" || key == "createTs" || key == "updateTs"
		switch {
		case key == "offset" || optional: // The offset is Confluent's place in its Kafka topic.
			continue
		case isTimestamp || slices.Contains(st.Ignore, key):
			members = append(members, key+": *")
		default:
			members = append(members, key+": "+st.print(object[key]))
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// printMessages reduces messages to what programs rely on: whether there is any text, and
// the error types that it names.
func printMessages(messages ...string) string {
	if strings.Join(messages, "") == "" {
		return "no message"
	}
	return fmt.Sprint("message ", errorTypes(messages))
}

// errorType finds errorType:'NAME', with either kind of quote, escaped or not.
var errorType = regexp.MustCompile(`errorType[\\"'\s]*:[\\"'\s]+([A-Z_]+)`)

// errorTypes returns the sorted set of the error types that the messages name.
func errorTypes(messages []string) (types []string) {
	for _, match := range errorType.FindAllStringSubmatch(strings.Join(messages, "\n"), -1) {
		types = append(types, match[1])
	}
	slices.Sort(types)
	return slices.Compact(types)
}
