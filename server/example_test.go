package server_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/schemaregistry/schema-registry/server"
)

// A test embeds a whole registry in three lines, with t.TempDir() as the folder.
func Example() {
	dir, _ := os.MkdirTemp("", "registry")
	defer os.RemoveAll(dir)

	registry, err := server.New(server.Config{DataDir: dir})
	if err != nil {
		log.Panic(err)
	}
	defer registry.Close()
	web := httptest.NewServer(registry)
	defer web.Close()

	// web.URL is the schema.registry.url for the code under test.
	answer, err := http.Post(web.URL+"/subjects/greetings-value/versions", "application/json", strings.NewReader(`{"schema": "\"string\""}`))
	if err != nil {
		log.Panic(err)
	}
	defer answer.Body.Close()
	body, _ := io.ReadAll(answer.Body)
	fmt.Println(string(body))
	// Output: {"version":1,"id":1,"guid":"095d71cf-1255-6b9d-5e33-0ad575b3df5d","schemaType":"AVRO","schema":"\"string\""}
}
