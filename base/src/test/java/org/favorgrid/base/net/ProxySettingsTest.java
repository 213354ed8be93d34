package org.favorgrid.base.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxySettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            peer.lab.example | lab.example         | false
            peer.lab.example | a, .LAB.example b   | false
            peer.lab.example | *.lab.example       | false
            peer.lab.example | *                   | false
            peer.lab.example | peer.lab.example:443 | false
            peer.lab.example | .lab.example:443    | false
            peer.lab.example | peer.lab.example:80 | true
            biolab.example   | lab.example         | true
            peer.lab.example | ,                   | true
            10.1.2.3         | 10.0.0.0/8          | false
            11.1.2.3         | 10.0.0.0/8          | true
            10.1.2.3         | 2.3                 | true
            10.1.2.3         | 10.1.2.3/99         | true
            fd00::7          | fd00::/8            | false
            fd00::7          | [fd00:0::7]         | false
            localhost        | none                | false
            127.0.0.2        | none                | false
            ::1              | none                | false
            """)
    void noProxyNamesTheHostsThatAreDialledDirectly(String host, String exempt, boolean proxied) {
        var settings = ProxySettings.of(Map.of("HTTPS_PROXY", "proxy.example:3128", "no_proxy", exempt));

        assertThat(settings.proxyFor(host, 443).isPresent()).isEqualTo(proxied);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            proxy.example                         | proxy.example | 80   | ''
            HTTP://proxy_1.example:3128/          | proxy_1.example | 3128 | ''
            http://ana:p%40s+s%@[fd00::1]:8080    | fd00::1       | 8080 | ana:p@s+s%
            http://ana:p@ss@proxy.example:1       | proxy.example | 1    | ana:p@ss
            """)
    void theProxyIsReadInTheFormsThatPeopleWrite(String url, String host, int port, String login) {
        assertThat(ProxySettings.of(Map.of("https_proxy", url)).proxyFor("peer.example", 443))
                .contains(new HttpProxy(host, port, login));
    }
}
