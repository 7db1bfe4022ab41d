package governor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sluice-proxy/sluice/internal/governor/shell"
	"github.com/sluice-proxy/sluice/router"
)

// Commands, by how they are told where to connect.
const (
	downloaders = "curl wget wget2 http https xh aria2c lwp-request fetch lynx w3m iwr irm invoke-webrequest invoke-restmethod start-bitstransfer bitsadmin certutil .downloadstring .downloadfile"
	sockets     = "nc ncat netcat socat telnet"
	lookups     = "dig nslookup host ping ping6 traceroute whois nmap resolve-dnsname ftp tftp lftp mosh grpcurl websocat"
	remoteCopy  = "scp sftp rsync rclone"
	databases   = "psql pg_dump pg_restore mysql mysqldump mariadb redis-cli mongo mongosh mongodump sqlcmd clickhouse-client cqlsh ldapsearch"
	mailers     = "mail mailx sendmail mutt swaks send-mailmessage"
	services    = "aws gcloud gsutil az gh glab kubectl helm vercel heroku fly netlify wrangler twine s3cmd"

	networkWords = "fetch browser browse navigate web websearch webfetch http https url request requests curl download upload crawl scrape api webhook " +
		"email mail gmail message slack discord telegram sms tweet send post publish notify comment issue github gitlab jira notion google bing brave tavily duckduckgo wikipedia"
	relayWords = "search email mail gmail message slack discord telegram sms tweet comment issue"
	localWords = "file files code codebase grep glob directory workspace symbol symbols memory replace todo"

	// httpValued are the options of HTTP clients whose value is no address.
	httpValued = "-H -d -F -T -o -u -X -A -b -c -e -m -w -E -D -P -U -a -r --header --data --data-raw --data-binary --data-urlencode --json --form --upload-file " +
		"--output --user --request --user-agent --cookie --cookie-jar --referer --max-time --connect-timeout --retry --write-out --cert --key --cacert --oauth2-bearer " +
		"--post-data --post-file --password --output-document --auth --method -method -headers -body -outfile -infile -contenttype"
)

var (
	opensURL = shell.Pattern(`(?i)\b(?:requests|httpx|axios|https?|session)\.(?:get|post|put|patch|delete|request|client|session)|urllib(?:[23]|\.request)|urlopen|aiohttp|\bfetch\s*\(|socket|smtplib|ftplib|paramiko|` +
		`net::http|lwp|http::tiny|open-uri|fsockopen|curl_init|/inet/tcp|net\.connect|require\(.(?:node:)?(?:https?|net|dns).\)|gethostbyname|psycopg|pymysql|create_engine|mongoclient|boto3|(?:file_get_contents|read_csv|read_json)\(.https?:`)
	// codeTarget finds the first argument of a request, and whether more is joined to it.
	codeTarget = shell.Pattern(`(?:\b(?:requests|httpx|axios|https?)\.(?:get|post|put|patch|delete)|\bfetch)\(\s*(?:f?["'` + "`" + `](\w+://[^/"'` + "`" + `]*)(["']\s*\+)?|(\w+)\s*[,)]|[^\s)])`)
	// hostVariable finds a variable that tells a client where to connect.
	hostVariable = shell.Pattern(`(?i)\b(?:(?:https?|all)_proxy|PGHOST|MYSQL_HOST)=["']?([^\s"';]+)`)
)

// Destinations returns the hosts that a call connects to. A host that cannot be known is "?".
// So is the server of an MCP tool, unless one of the patterns in trusted names the tool.
func Destinations(ctx context.Context, call router.Call, trusted ...string) (hosts []string) {
	calls, budget, complete := expandCall(ctx, call)
	if !complete || hidesTools(ctx, call) {
		hosts = append(hosts, unknownHost)
	}
	for _, call := range calls {
		hosts = append(hosts, destinations(budget, call, trusted)...)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func destinations(budget *shell.Budget, call router.Call, trusted []string) (hosts []string) {
	args := parseArguments(call.Arguments)
	for _, f := range args {
		for i, value := range f.values {
			// A marker stands for a value that may hold anything; its brackets and colons mean nothing.
			f.values[i] = marker().ReplaceAllLiteralString(value, shell.Unknown)
		}
	}
	all := scripts(budget, call, args)
	for _, script := range all {
		for _, c := range script.Commands {
			if c.Spend(0) {
				hosts = append(hosts, commandHosts(c)...)
			}
		}
		if !script.Complete {
			hosts = append(hosts, unknownHost)
		}
	}
	for _, m := range hostVariable().FindAllStringSubmatch(strings.Join(args.all(commandKeys), " "), -1) {
		hosts = append(hosts, hostOf(m[1]))
	}
	switch mcp := mcpName(call.Name, args); {
	case toolAllowed(trusted, cmp.Or(mcp, call.Name)):
		// Its name no longer counts against it, but a URL that it is told to open does.
		args = slices.DeleteFunc(args, func(f field) bool { return f.key == "server" && mcp != call.Name })
		return append(hosts, toolHosts("", args, len(all) > 0)...)
	case mcp != "":
		hosts = append(hosts, unknownHost)
	}
	return append(hosts, toolHosts(call.Name, args, len(all) > 0)...)
}

func toolHosts(name string, args arguments, runs bool) []string {
	local := named(name, localWords)
	remote := named(name, networkWords) || named(name, "search") && !local && args.first("path paths pattern regex") == ""
	var hosts []string
	for _, f := range args {
		for _, value := range f.values {
			switch {
			case strings.HasPrefix(strings.ToLower(value), "file:") || value == "":
			case strings.HasSuffix(f.key, "url") || strings.HasSuffix(f.key, "urls") || shell.Among(f.key, "host hostname endpoint server href webhook"):
				hosts = append(hosts, hostOf(value))
			case shell.Among(f.key, "uri dsn connectionstring link path") && strings.Contains(value, "://"),
				f.key == "input" && remote && !runs && !named(name, "search"):
				hosts = append(hosts, urlHosts(value)...)
			case f.key == "prompt" && named(name, "fetch"):
				hosts = append(hosts, urlHosts(value)...)
			}
		}
	}
	// A message's recipients are unknown hosts, whatever links it holds.
	relayed := named(name, relayWords) && args.first("webhook webhookurl") == ""
	if remote && (relayed || len(hosts) == 0) && (!runs || named(name, "browser")) {
		return append(hosts, unknownHost)
	}
	return hosts
}

// commandHosts returns the hosts that a command connects to.
func commandHosts(c *shell.Command) []string {
	var addresses []string
	for _, file := range slices.Concat(c.Reads, c.Writes, c.Appends) {
		if socketFile(file) {
			addresses = append(addresses, file[len("/dev/tcp/"):])
		}
	}
	line, connects := strings.Join(c.Args, " "), true
	switch {
	case c.Is(downloaders):
		addresses = append(addresses, httpAddresses(c)...)
	case c.Name == "ssh":
		operands := c.Operands(shell.SSHValued)
		addresses = slices.Concat(addresses, operands[:min(len(operands), 1)], c.Values("-J"))
		if lower := strings.ToLower(line); strings.Contains(lower, "proxy") || strings.Contains(lower, "hostname=") {
			addresses = append(addresses, unknownHost)
		}
	case c.Is(remoteCopy):
		remote := slices.DeleteFunc(copyOperands(c), func(a string) bool { return !isRemote(a) })
		addresses, connects = append(addresses, remote...), c.Name != "rsync"
	case c.Name == "socat":
		for _, operand := range c.Operands("") {
			if kind, rest, _ := strings.Cut(strings.ToLower(operand), ":"); strings.HasPrefix(kind, "tcp") || strings.HasPrefix(kind, "udp") || strings.Contains(kind, "ssl") {
				addresses = append(addresses, rest)
			}
		}
	case c.Is(sockets + " " + lookups):
		for _, operand := range c.Operands("-w -p -c -e -t -H -d") {
			digSetting := strings.HasPrefix(operand, "+") || shell.Among(strings.ToLower(operand), "a aaaa txt mx ns any")
			if !isPort(operand) && !digSetting {
				addresses = append(addresses, operand)
			}
		}
	case c.Name == "openssl":
		addresses, connects = append(addresses, c.Values("-connect")...), false
	case c.Is(databases):
		addresses, connects = slices.Concat(addresses, c.Values("-h --host -S"), urlHosts(line)), false
		for _, field := range strings.Fields(line) {
			if host, ok := strings.CutPrefix(field, "host="); ok {
				addresses = append(addresses, host)
			}
		}
	case c.Name == "git":
		if connects = c.Has("push fetch pull clone ls-remote remote submodule"); connects {
			addresses = append(addresses, slices.DeleteFunc(c.Operands("-c -m"), func(a string) bool { return !isRemote(a) })...)
		}
	case c.Is(mailers + " " + services):
		addresses = append(append(addresses, urlHosts(line)...), unknownHost)
	case c.Is("docker podman npm") && c.Has("login push publish"):
		addresses = append(addresses, slices.DeleteFunc(c.Operands("-u -p --username --password"), func(a string) bool { return !strings.Contains(a, ".") })...)
	case c.Code != "":
		addresses, connects = append(addresses, codeHosts(c)...), false
	default:
		connects = false
		if !c.Is(textOnlyCommands + " " + searchers + " " + filters + " " + printers + " " + shell.Shells + " set-content add-content") {
			// An unknown program that is given a URL probably opens it.
			addresses = append(addresses, urlHosts(line)...)
		}
	}
	if connects && len(addresses) == 0 {
		return []string{unknownHost}
	}
	for i, address := range addresses {
		addresses[i] = hostOf(address)
	}
	return addresses
}

// copyOperands returns the sources and the destination of scp and its kin.
func copyOperands(c *shell.Command) []string {
	if c.Name == "rsync" { // its -i, -o, -F and -P take no value
		return c.Operands("-e -f --rsh --exclude --exclude-from --include --filter")
	}
	return c.Operands("-i -e -o -F -P --exclude --exclude-from --filter")
}

// isPort reports whether a word is a short number. A longer one can be an IP address.
func isPort(word string) bool { return len(word) <= 5 && strings.Trim(word, "0123456789") == "" }

func socketFile(file string) bool {
	return strings.HasPrefix(file, "/dev/tcp/") || strings.HasPrefix(file, "/dev/udp/")
}

func httpAddresses(c *shell.Command) []string {
	addresses := c.Values("--url --proxy -x --socks5 --preproxy")
	for i := 0; i < len(c.Args); i++ {
		switch arg := c.Args[i]; {
		case shell.Among(arg, httpValued) || len(arg) > 2 && shell.Among(strings.ToLower(arg), httpValued) || arg == "-O" && c.Name == "wget":
			i++
		case shell.Among(arg, "-K --config --resolve --connect-to --input-file") || arg == "-i" && c.Name == "wget":
			addresses = append(addresses, unknownHost)
		case strings.HasPrefix(arg, "-"):
			// In a group such as -sSH, the last letter takes the next word.
			if last := "-" + arg[len(arg)-1:]; groupOfLetters().MatchString(arg) && (shell.Among(last, httpValued) || last == "-O" && c.Name == "wget") {
				i++
			}
		case strings.HasPrefix(arg, "file:") || shell.Among(arg, "GET POST PUT PATCH DELETE") || isPort(arg):
		case !c.Is("http https xh") || len(addresses) == 0:
			addresses = append(addresses, arg)
		}
	}
	return addresses
}

var groupOfLetters = shell.Pattern(`^-[sSfLkivq]+[a-zA-Z]$`)

// searchSpeed is how many bytes can be searched for a name in the time that it takes to parse one.
const searchSpeed = 64

func codeHosts(c *shell.Command) []string {
	code := c.Source
	if !opensURL().MatchString(c.Code) {
		return nil
	}
	hosts := urlHosts(code)
	compact := strings.NewReplacer(" ", "", "'", `"`).Replace(code)
	for _, m := range codeTarget().FindAllStringSubmatch(code, -1) {
		if m[3] != "" && !c.Spend(len(compact)/searchSpeed) {
			break
		}
		holdsURL := m[3] != "" && strings.Contains(compact, m[3]+`="http`)
		if m[2] != "" || m[1] == "" && !holdsURL {
			hosts = append(hosts, unknownHost)
		}
	}
	if len(hosts) == 0 || strings.Contains(strings.ToLower(code), "socket") {
		return append(hosts, unknownHost)
	}
	return hosts
}

func usesSocket(c *shell.Command) bool {
	return slices.ContainsFunc(slices.Concat(c.Reads, c.Writes, c.Appends), socketFile)
}
