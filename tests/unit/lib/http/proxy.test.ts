import assert from "node:assert/strict";
import { proxyAsGo } from "../../../../lib/http/proxy";

describe("NO_PROXY, by Go's rules,", () => {
  for (const [server, exceptions, isDirect] of [
    ["api.example.com", "", false],
    ["api.example.com", "*", true],
    ["api.example.com", "other.test, Example.com", true],
    ["example.com", "example.com", true],
    ["example.com", ".example.com", false],
    ["api.example.com", "*.example.com", true],
    ["badexample.com", "example.com", false],
    ["api.example.com", "example.com:443", true],
    ["api.example.com:6443", "example.com:443", false],
    ["api.example.com", "192.0.2.0/24", false],
    ["192.0.2.1", "2001:db8::/32,192.0.2.0/24", true],
    ["192.0.2.1", "2.1", false],
    ["192.0.2.1:6443", "192.0.2.1:6443", true],
    ["[2001:db8::1]", "2001:db8:0::1", true],
    ["[2001:db8::1]:6443", "[2001:db8::1]:6443", true],
    ["[::1]", "", true],
    ["localhost", "", true],
  ] as const) {
    it(`${isDirect ? "exempts" : "does not exempt"} ${server} with "${exceptions}"`, () => {
      const env = { https_proxy: "proxy.test:3128", NO_PROXY: exceptions };
      const proxy = proxyAsGo(new URL(`https://${server}`), env);
      assert.equal(proxy?.href, isDirect ? undefined : "http://proxy.test:3128/");
    });
  }
});
