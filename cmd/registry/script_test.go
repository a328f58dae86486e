package main

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/schemaregistry/schema-registry/server"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"registry": main})
}

// TestScripts runs testdata/script. Each script has an empty registry at
// $REGISTRY_URL, whose data is in $SERVED, and these commands beyond the usual:
//
//	[!] http METHOD PATH [BODY]   prints the answer; "!" expects a refusal; a BODY of @FILE is read
//	status N COMMAND...           is exec with the exact exit status
//	serve VARIABLE [thrift]       starts another registry, which may take Thrift, and sets the variable to its URL
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			dir := filepath.Join(env.WorkDir, ".served")
			url, err := serveInProcess(dir, env.Defer)
			env.Setenv("REGISTRY_URL", url)
			env.Setenv("SERVED", dir)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"http":   scriptHTTP,
			"status": scriptStatus,
			"serve":  scriptServe,
		},
	})
}

func serveInProcess(dir string, atEnd func(func())) (url string, err error) {
	return serveConfig(server.Config{DataDir: dir}, atEnd)
}

func serveConfig(config server.Config, atEnd func(func())) (url string, err error) {
	config.Network = &server.Network{WebhookHosts: []string{"127.0.0.1"}}
	config.Logger = slog.New(slog.DiscardHandler)
	registry, err := server.New(config)
	if err != nil {
		return "", err
	}
	web := httptest.NewServer(registry)
	atEnd(func() {
		web.Close()
		registry.Close()
	})
	return web.URL, nil
}

func scriptServe(ts *testscript.TestScript, _ bool, args []string) {
	config := server.Config{DataDir: ts.MkAbs(".served-" + args[0]), EnableThrift: slices.Contains(args[1:], "thrift")}
	url, err := serveConfig(config, ts.Defer)
	ts.Check(err)
	ts.Setenv(args[0], url)
}

func scriptHTTP(ts *testscript.TestScript, refused bool, args []string) {
	url, body := args[1], strings.Join(args[2:], " ")
	if strings.HasPrefix(url, "/") {
		url = ts.Getenv("REGISTRY_URL") + url
	}
	if name, ok := strings.CutPrefix(body, "@"); ok {
		body = ts.ReadFile(name)
	}
	request, err := http.NewRequest(args[0], url, strings.NewReader(body))
	ts.Check(err)
	response, err := http.DefaultClient.Do(request)
	ts.Check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	ts.Check(err)
	fmt.Fprintf(ts.Stdout(), "%s\n", answer)
	if refused != (response.StatusCode >= http.StatusBadRequest) {
		ts.Fatalf("unexpected status %d", response.StatusCode)
	}
}

func scriptStatus(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if exited, ok := ts.Exec(args[1], args[2:]...).(interface{ ExitCode() int }); ok {
		got = exited.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}
