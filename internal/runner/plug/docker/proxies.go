package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// proxySettings is an entry of proxies in the docker client's config.json.
type proxySettings struct {
	HTTP  string `json:"httpProxy"`
	HTTPS string `json:"httpsProxy"`
	FTP   string `json:"ftpProxy"`
	All   string `json:"allProxy"`
}

// proxyLogin finds the login in a proxy's address, which need not have a scheme.
var proxyLogin = regexp.MustCompile(`^(?:\w+://)?([^:]*:?(.*))@`)

// secretProxies returns the variables for each of the client's proxies that has a login. Docker would put them into a container's
// configuration, and so into its snapshots. The plug blanks them there, and gives them to each command as it does a secret.
func (c Client) secretProxies(ctx context.Context) map[string]string {
	settings, env := c.proxySettings(ctx), map[string]string{}
	for name, address := range map[string]string{"http_proxy": settings.HTTP, "https_proxy": settings.HTTPS, "ftp_proxy": settings.FTP, "all_proxy": settings.All} {
		if proxyLogin.MatchString(address) {
			env[name], env[strings.ToUpper(name)] = address, address
		}
	}
	return env
}

// proxySecrets returns their logins and passwords.
func (c Client) proxySecrets(ctx context.Context) (secrets []string) {
	for _, address := range c.secretProxies(ctx) {
		secrets = append(secrets, proxyLogin.FindStringSubmatch(address)[1:]...)
	}
	return secrets
}

// proxySettings reads what the client would use with its daemon. A file that cannot be read gives the client none either.
func (c Client) proxySettings(ctx context.Context) proxySettings {
	home, _ := os.UserHomeDir()
	data, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker")), "config.json"))
	var config struct {
		Proxies map[string]proxySettings `json:"proxies"`
	}
	_ = json.Unmarshal(data, &config)
	usual := config.Proxies["default"]
	delete(config.Proxies, "default")
	if len(config.Proxies) == 0 {
		return usual
	}
	daemon, _ := c.run(ctx, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}")
	if own, listed := config.Proxies[daemon]; listed {
		return own
	}
	return usual
}
