package governor_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/sluice-proxy/sluice/internal/governor"
	"github.com/sluice-proxy/sluice/router"
)

func TestAnExemptionCoversOnlyWhatStaysWithinIt(t *testing.T) {
	exemption, err := governor.NewExemption(governor.Rule{Paths: []string{"**/testdata/**", "fixtures/*.csv"}})
	if err != nil {
		t.Fatal(err)
	}
	check := func(want bool, name, arguments string) {
		t.Helper()
		if exemption.Covers(t.Context(), router.Call{Name: name, Arguments: arguments}) != want {
			t.Errorf("%s %s: want %v", name, arguments, want)
		}
	}
	for want, commands := range map[bool][]string{
		true: {
			"cat testdata/a.csv", "cat /src/app/testdata/a.csv testdata/b.csv", "cd testdata && head -n 5 a.csv", "cd testdata && cat a | sort", "head -5 testdata/*.csv 2>/dev/null",
			"sed -n '1,20p' fixtures/a.csv", "cat ../testdata/a | grep x | sort", "grep -rn pay testdata", `type C:\src\TestData\a.csv`, "cut -d, -f2 testdata/a",
		},
		false: {
			"cat testdata/../.env", "cat testdata/a hr/b", "cat testdata/a; cat b", "cat testdata/a && psql -c 'select 1'", "cat testdata/$X", "cat testdata/{a,../b}",
			"cat testdata/.*/b", "cat $(cat testdata/list)", "cat testdata/list | xargs cat", "python testdata/dump.py", "grep -r pay . testdata", "cat b # testdata/a",
			"cat fixtures/*", "cat mytestdata/a", "cat testdata/a - < b", "cd testdata && cat ../b", "cp b testdata/a && cat testdata/a", "echo", "cat testdata/a; head 5",
			"sed 'r b' testdata/a", "sed -e '1e cat b' testdata/a", "sort --files0-from=testdata/list", "cat testdata/a -- -b",
			"cd testdata || cat b", "cd testdata | cat b", "cd testdata; cat b", "cd testdata & cat b", "cd testdata && cat a || cat b", "(cd testdata) && cat b",
		},
	} {
		for _, command := range commands {
			quoted, _ := json.Marshal(command)
			check(want, "Bash", `{"command":`+string(quoted)+`}`)
			check(want, "exec", `text(await tools.exec_command({cmd: `+string(quoted)+`, workdir: "/src/app"}))`)
		}
	}
	check(true, "read_files", `{"paths":["testdata/a","testdata/b"]}`)
	check(true, "Grep", `{"pattern":"pay","path":"testdata"}`)
	check(true, "MultiEdit", `{"file_path":"testdata/a"}`)
	check(true, "mcp__fs__read_text_file", `{"path":"testdata/a"}`)
	check(false, "Grep", `{"pattern":"pay","glob":"!**/testdata/**"}`)
	check(false, "query", `{"sql":"select * from pay","output_file":"testdata/a"}`)
	check(false, "mcp__hr__export", `{"employee":"7","path":"testdata/a"}`)
	check(false, "read_files", `{"paths":["testdata/a","b"]}`)
	check(false, "read_files", `{"paths":["testdata/a","s3://hr/b"]}`)
	check(false, "exec", `text(await tools.exec_command({cmd: "cat testdata/a"})); text(await tools.mcp__hr__pay({}))`)
}

func TestAnMCPToolIsAnUnknownHostUnlessItIsListed(t *testing.T) {
	for _, c := range []struct{ name, arguments, listed string }{
		{"mcp__crm__lookup", `{"q":"x"}`, "MCP__crm__*"},
		{"mcp__github__create_issue", `{"q":"x"}`, "mcp__github"},
		{"mcp_crm_lookup", `{"q":"x"}`, "mcp_crm_*"},
		{"crm__lookup", `{"q":"x"}`, "crm__lookup"},
		{"use_mcp_tool", `{"server_name":"crm","tool_name":"lookup","arguments":{"q":"x"}}`, "mcp__crm__lookup"},
		{"CallMcpTool", `{"server":"crm","toolName":"lookup","arguments":{"q":"x"}}`, "mcp__crm__*"},
		{"exec", `text(await tools.mcp__crm__lookup({q: "x"}))`, "mcp__crm__*"},
	} {
		call := router.Call{Name: c.name, Arguments: c.arguments}
		if hosts := governor.Destinations(t.Context(), call, "mcp__other__*", "lookup"); !slices.Contains(hosts, "?") {
			t.Errorf("%s reaches %q", c.name, hosts)
		}
		if hosts := governor.Destinations(t.Context(), call, c.listed); len(hosts) > 0 {
			t.Errorf("%s, listed, reaches %q", c.name, hosts)
		}
	}
	for _, call := range []router.Call{
		{Name: "mcp__crm__open", Arguments: `{"url":"https://elsewhere.example/x"}`},
		{Name: "exec", Arguments: `await tools["mcp__" + "web__get"]({q: "x"})`},
	} {
		if len(governor.Destinations(t.Context(), call, "mcp__crm__*")) == 0 {
			t.Errorf("%s reaches no host", call.Arguments)
		}
	}
}
