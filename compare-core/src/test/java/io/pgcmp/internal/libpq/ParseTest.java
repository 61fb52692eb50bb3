package io.pgcmp.internal.libpq;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgcmp.model.Side;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParseTest {
    private Home home;

    @BeforeEach
    void moveIn(@TempDir Path directory) {
        home = new Home(directory);
        home.environment().putAll(Map.of("PGUSER", "me", "PGHOST", "usual", "PGPORT", "7000"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgresql://                                | me@usual:7000/me
            ""                                           | me@usual:7000/me
            shop                                         | me@usual:7000/shop
            my shop                                      | me@usual:7000/my%20shop
            " postgres://u:pw@h:1/d "                    | u@h:1/d
            postgresql://:1                              | me@usual:1/me
            postgresql://u%40corp@h/caf%C3%A9+1          | u%40corp@h:7000/café%2B1
            postgresql://h/a@b                           | me@h:7000/a%40b
            postgresql://[::1]:1,b,[fe80::1%25eth0]/d    | me@[::1]:1,b:5432,[fe80::1%25eth0]:5432/d
            postgresql://%2Frun%2Fpg/d                   | me@%2Frun%2Fpg:7000/d
            postgresql://u@h:1/d?host=/run/pg&user=v@x&  | v%40x@%2Frun%2Fpg:1/d
            postgresql://h?dbname=d                      | me@h:7000/d
            host = a,b port= 1 dbname ='x y' user=u      | u@a:1,b:1/x%20y
            host=a host=b dbname=x\\ y                   | me@b:7000/x%20y
            host=a,b hostaddr=127.0.0.1,::1 port=1,      | me@127.0.0.1:1,[::1]:5432/me
            jdbc:postgresql:d                            | me@localhost:5432/d
            jdbc:postgresql:/                            | me@localhost:5432/me
            jdbc:postgresql://a:1,b/x+y?user=u           | u@a:1,b:5432/x%20y
            """)
    void findsTheServer(String text, String expected) {
        String printable = home.parse(text).toString();
        assertThat(printable).isEqualTo("postgresql://" + expected);
        assertThat(home.parse(printable)).hasToString(printable);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgresql://u:a%40b%2Fc+d@h                          | password             | a@b/c+d
            postgresql://u:a?b#c:d@h                              | password             | a?b#c:d
            postgresql://h/?password=YQ==                         | password             | YQ==
            postgresql://h/?ssl=true                              | sslmode              | require
            postgresql://h/?options=-c%20geqo%3Doff               | options              | -c geqo=off
            password='it\\'s \\\\ here'host=h                     | password             | it's \\ here
            password=a'b=c                                        | password             | a'b=c
            dbname=d                                              | application_name     | pgcmp
            fallback_application_name=f                           | application_name     | f
            fallback_application_name=f application_name=a        | application_name     | a
            requiressl=1                                          | sslmode              | require
            sslmode=disable requiressl=1                          | sslmode              | require
            sslmode=verify-ca requiressl=1                        | sslmode              | verify-ca
            postgresql://h/?sslmode=allow&requiressl=1            | sslmode              | require
            postgresql://h/?sslmode=verify-full&ssl=true          | sslmode              | verify-full
            sslrootcert=system                                    | sslmode              | verify-full
            client_encoding=utf8                                  | client_encoding      | UTF8
            jdbc:postgresql://h/?password=a+b%2B                  | password             | a b+
            jdbc:postgresql://h/?ssl                              | sslmode              | verify-full
            jdbc:postgresql://h/?sslmode=require&ssl=true         | sslmode              | require
            jdbc:postgresql://h/?ssl=true&sslmode=require         | sslmode              | require
            jdbc:postgresql://h/?targetServerType=preferSecondary | target_session_attrs | prefer-standby
            jdbc:postgresql://h/?channelBinding=require           | channel_binding      | require
            """)
    void readsOptions(String text, String keyword, String expected) {
        assertThat(home.settings(text).get(ConnectionKeyword.named(keyword))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            hots=a                                        | unknown option "hots"
            postgresql://h/d?currentSchema=s              | unknown option "currentSchema"
            jdbc:postgresql://h/d?channel_binding=require | unknown option "channel_binding"
            jdbc:postgresql:d?preferQueryMode=extended    | pgcmp accepts simple
            jdbc:postgresql:d?socketFactory=x.Y           | "socketFactory" is not supported
            jdbc:postgresql:d?socketTimeout=5             | value for "socketTimeout"
            mysql://h/d                                   | "mysql" is another engine
            sqlite:shop.db                                | "sqlite" is another engine
            jdbc:sqlserver://h;databaseName=d             | foreign table
            Data Source=h;Initial Catalog=d               | written for another engine
            postgresql+psycopg2://h/d                     | Start the URI with postgresql://
            host=a port                                   | missing "="
            dbname='a                                     | unterminated
            port=65536                                    | invalid port
            host=a,b,c port=1,2                           | 2 ports to 3 hosts
            host=a hostaddr=127.0.0.1,127.0.0.2           | 1 hosts to 2 hostaddr
            host='a # note'                               | invalid host name
            hostaddr=name                                 | not a numeric address
            host=@abstract                                | abstract namespace
            postgresql://::1/d                            | IPv6 address in brackets
            postgresql://h/d%2                            | percent-encoding
            postgresql://u%00options@h                    | zero byte
            sslmode=verify                                | verify-ca, verify-full
            sslmode=''                                    | value for "sslmode"
            sslrootcert=system sslmode=require            | needs sslmode=verify-full
            sslnegotiation=direct                         | needs sslmode=require
            require_auth=md5,!password                    | value for "require_auth"
            connect_timeout=5s                            | a whole number
            client_encoding=LATIN1                        | value for "client_encoding"
            replication=database                          | value for "replication"
            tcp_user_timeout=soon                         | value for "tcp_user_timeout"
            oauth_issuer=x                                | "oauth_issuer" is not supported
            service=absent                                | service "absent" not found
            service=                                      | service "" not found
            postgresql:///d?service=                      | service "" not found
            service=a servicefile=/no/such                | service file "/no/such" not found
            """)
    void refuses(String text, String expected) {
        assertThat(home.parseFailure(text).describe()).contains("side 2", expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            postgresql://u:Zq@Zq@h/d
            postgresql://u:Zq/Zq@h/d
            postgresql://u:12/Zq@h/d
            postgresql://u:Zq@Zq/Zq@h/d
            postgresql://u:Zq@Zq?Zq=Zq@h/d
            postgresql://u:Zq%Zq@h/d
            postgresql://u:Zq/d
            postgresql://h:1?password=Zq@Zq
            postgresql://h/d?password=Zq&Zq=Zq
            postgresql://h/d&password=Zq
            postgre://u:Zq@h/d
            postgre://u:Zq@h/d?sslmode=require
            u/Zq@h
            mysql://u:Zq@h/d
            jdbc:oracle:thin:u/Zq@h:1521/d
            u:Zq@tcp(h:3306)/d
            Server=h;Pwd=Zq
            dbname=postgresql://u:Zq@h/d
            host=u:Zq@h
            password=Zq Zq
            password=Zq Zq=Zq
            password='Zq'Zq'
            sslpassword=Zq Zq=1
            user= password=Zq
            host=h;Password=Zq
            host=h;password=1 Zq=Zq
            postgresql://h/d&password=1?Zq=Zq
            jdbc:postgresql://h/d;password=Zq
            jdbc:postgresql://h/d?password=Zq&Zq=Zq
            jdbc:postgresql://h/d?currentSchema=s?password=Zq
            """)
    void refusesAMisplacedPasswordWithoutShowingIt(String text) {
        assertThat(Home.everything(home.parseFailure(text))).doesNotContain("Zq");
    }

    @Test
    void theStringOutranksTheServiceWhichOutranksTheEnvironment() {
        home.write(".pg_service.conf", "[shops]\nport=1\n[shop]\nhost=s\ndbname=s\ndbname=later\n[other]\nport=2\n");
        assertThat(home.parse("service=shop")).hasToString("postgresql://me@s:7000/s");
        home.environment().put("PGSERVICE", "shop");
        assertThat(home.parse("postgresql:///d")).hasToString("postgresql://me@s:7000/d");
        assertThat(home.parse("jdbc:postgresql://?service=other")).hasToString("postgresql://me@usual:2/me");
    }

    @Test
    void theOldVariableForTlsYieldsToAnySslmode() {
        home.environment().put("PGREQUIRESSL", "1");
        assertThat(home.settings("d").get(ConnectionKeyword.SSLMODE)).isEqualTo("require");
        home.environment().put("PGSSLMODE", "allow");
        assertThat(home.settings("d").get(ConnectionKeyword.SSLMODE)).isEqualTo("allow");
        assertThat(home.settings("requiressl=1").get(ConnectionKeyword.SSLMODE)).isEqualTo("require");
    }

    @Test
    void anotherDatabaseKeepsAParameterWithoutAValue() {
        ConnectionSettings changed = home.settings(Dsn.withDatabase("jdbc:postgresql://h/d?ssl", Side.ONE, "e"));
        assertThat(changed.get(ConnectionKeyword.DBNAME)).isEqualTo("e");
        assertThat(changed.get(ConnectionKeyword.SSLMODE)).isEqualTo("verify-full");
    }

    @Test
    void theFirstFileThatDefinesAServiceWins() {
        home.write("etc/pg_service.conf", "[a]\nhost=system\nport=1\n[b]\nhost=system\n");
        home.write(".pg_service.conf", "[a]\nhost=home\n");
        assertThat(home.parse("service=a").address()).isEqualTo("home:7000");
        assertThat(home.parse("service=b").address()).isEqualTo("system:7000");
        home.environment()
                .put("PGSERVICEFILE", home.write("own", "[a]\nhost=own").toString());
        assertThat(home.parse("service=a").address()).isEqualTo("own:7000");
    }

    @Test
    void readsAServiceFileAsEditorsSaveIt() {
        home.write(".pg_service.conf", "\uFEFF[a] \r\n# note\r\n\r\n\thost = h \r\npassword=p#=q\r\n");
        assertThat(home.parse("service=a").address()).isEqualTo("h:7000");
        assertThat(home.settings("service=a").get(ConnectionKeyword.PASSWORD)).isEqualTo("p#=q");
    }

    @Test
    void namesTheSourceOfABadValue() {
        home.write(".pg_service.conf", "[a]\nhost=h\nZq\n[b]\nservice=a\n");
        assertThat(Home.everything(home.parseFailure("service=a")))
                .contains(".pg_service.conf\", line 3")
                .doesNotContain("Zq");
        assertThat(home.parseFailure("service=b")).hasMessageContaining("nested service");
        home.environment().put("PGSSLMODE", "strict");
        assertThat(home.parseFailure("d")).hasMessageContaining("PGSSLMODE");
        assertThat(home.settings("sslmode=require").get(ConnectionKeyword.SSLMODE))
                .isEqualTo("require");
    }

    @Test
    void withoutAHostUsesTheDefaultSocketWhichThePasswordFileCallsLocalhost() {
        HostEntry host = home.settings("host=''").hosts.get(0);
        assertThat(host.name()).isIn("/var/run/postgresql", "/tmp");
        Path file = home.write(".pgpass", "localhost:*:*:*:local");
        assertThat(PasswordFile.find(file, host, "d", "u")).isEqualTo("local");
        assertThat(PasswordFile.find(file, new HostEntry("/elsewhere", "", 1), "d", "u"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            h   | 1 | d | u | first
            h   | 2 | d | u | any port
            ::1 | 1 | d | u | a:b\\c
            h   | 1 | * | v | star
            h   | 1 | d | v | last
            """)
    void matchesPasswordFileLines(String host, int port, String database, String user, String expected) {
        Path file = home.write(".pgpass", """
                \uFEFFh:1:d:u:first\r
                #*:*:*:*:comment
                *:*:*:*
                h:*:d:u:any port:ignored
                \\:\\:1:*:*:*:a\\:b\\\\c
                h:1:\\*:v:star
                *:*:*:*:last""");
        assertThat(PasswordFile.find(file, new HostEntry(host, "", port), database, user))
                .isEqualTo(expected);
    }
}
