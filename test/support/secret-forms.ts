function lines(text: TemplateStringsArray): string[] {
  return String.raw(text)
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('´', '`').replaceAll('§', '$').replaceAll('↵', '\n'));
}

/**
 * One template per line. `´` stands for a backtick, `§` for a dollar sign and `↵` for a line break. Fake secrets are
 * generated at run time: <v> is letters and digits, <p> a password with punctuation, <w> letters only, <h> hex, <b>
 * base64, <u> a UUID and <m> a memorable password. Everything between ⟦ and ⟧ must be redacted as one piece.
 */
export const SECRETS: Record<string, string[]> = {
  flags: lines`
    gh-migrate --target-token <v> --org lakeside
    deploy --db-password <p>
    deploy --password=<m> --force
    uploader --client-secret '<v>'
    wrangler publish --api-token "<v>"
    vault-sync -token <v>
    backup --s3-secret-key <b>
    tool --key <h>
    tool --auth <v>
    gpg --batch --passphrase <m> -d a.gpg
    keytool -list -storepass <m> -keystore a.jks
    java -Dspring.datasource.password=<p> -jar app.jar
    mvn sonar:sonar -Dsonar.login=⟦squ_<h>⟧
    helm install db chart --set auth.rootPassword=<m>,auth.database=shop
    kubectl create secret generic db --from-literal=password=<p>
    docker run -e POSTGRES_PASSWORD=<m> postgres
    terraform apply -var="db_password=<p>"
    args: ["--password", "<m>"]
    xfreerdp /u:ann /password:<p> /v:host
    Connect-Thing -ApiKey <v> -Region eu
    deploy --token \↵  <v>
  `,
  setters: lines`
    npm config set _authToken <v>
    npm config set //registry.example.com/:_authToken <u>
    aws configure set aws_secret_access_key <b>
    git config --global github.token <h>
    pulumi config set --secret dbPassword <m>
    dotnet user-secrets set "Db:Password" "<m>"
    setenv API_TOKEN <v>
    setx API_KEY "<v>"
    set -gx DB_PASS <m>
    $env:API_KEY = "<v>"
    ENV APP_SECRET <w>
    ARG NPM_TOKEN=<u>
    #define WIFI_PASSWORD "<m>"
    aws ssm put-parameter --name /prod/db/password --value <p> --type SecureString
    aws secretsmanager create-secret --name shop --secret-string '<p>'
    az keyvault secret set --vault-name kv --name db --value <p>
    gh secret set DEPLOY --body <v>
  `,
  programs: lines`
    curl -u admin:<p> https://ci.example.com/job
    curl -uadmin:<v> https://ci.example.com/job
    curl --user=admin:<v> https://ci.example.com/job
    curl -sS -u 'ann@example.com:<p>' https://ci.example.com
    curl -u <v>: https://api.example.com
    http -a ann:<m> example.com
    wget --user=ann --password=<m> https://example.com/a
    mysql -u root -p<v> bookings
    mysqldump -h mysql -u root -p'<p>' bookings
    mariadb -u root -p<v> bookings
    mongosh -u root -p <m> --host db
    sqlcmd -S db -U sa -P '<p>'
    docker login -u robot -p <v> images.example.com
    helm registry login r.example.com -u a -p <w>
    az login --service-principal -u app -p <p> --tenant t
    sshpass -p <p> ssh -p 2222 pi@gate.example.com
    redis-cli -h cache.example.com -a <v> ping
    ldapsearch -x -D cn=admin -w <m> -b dc=example
    smbclient //nas/share -U ann%<m>
    zip -r -P <m> a.zip src
    7z a -p<m> a.7z src
    openssl pkcs12 -export -passout pass:<m> -out a.p12
    htpasswd -bc .htpasswd ann <m>
    htpasswd -nbB ann <m>
    ssh-keygen -t ed25519 -N '<m>' -f id
    rabbitmqctl add_user ann <m>
    sqlplus scott/⟦<m>@orcl⟧
    vault login <v>
    mosquitto_pub -u ann -P <m> -t a
    some-client -u ann -p <p>
    ConvertTo-SecureString "<p>" -AsPlainText -Force
    echo <v> | docker login -u a --password-stdin
    echo '<p>' | sudo -S apt update
    echo "ann:<m>" | chpasswd
    docker login -u a --password-stdin <<< "<v>"
  `,
  headers: lines`
    curl -H 'Authorization: Bearer <v>' https://api.example.com
    curl -H 'Authorization: <v>' https://api.example.com
    curl -H 'Authorization: ApiKey <b>' https://search.example.com
    curl -H "Authorization: Basic <b>"
    Authorization: GenieKey <u>
    curl -H 'X-Api-Key:<v>' https://api.example.com
    curl -H 'X-Auth: <v>' https://api.example.com
    PRIVATE-TOKEN: <v>
    Ocp-Apim-Subscription-Key: <h>
    curl -H 'Cookie: session=<v>' https://app.example.com
    Cookie: theme=dark; _shop=<v>; lang=en
    Set-Cookie: JSESSIONID=<h>; Path=/; HttpOnly
    curl -b "sid=<u>" example.com
    headers = {"Authorization": "Bearer <v>"}
    req.Header.Set("X-Api-Key", "<v>")
  `,
  assignments: lines`
    export STRIPE_SECRET=<v>
    export SECRET_KEY_BASE=<h>
    DB_PASSWORD_PROD=<p> ./migrate.sh
    TOKEN_GITLAB=<v> ./release.sh
    export DB_PW=<p>
    PGPASSWORD=<m> psql
    MYSQL_PWD=⟦swordfish⟧ mysql
    MAPS_KEY=<u>
    API_TOKEN=⟦supersecret⟧
    HASH_SALT=<w>
    AZURE_PAT=<v>
    REDIS_AUTH=<m>
    VAULT_SECRET_ID=<u>
    SESSION_COOKIE=<v>
    JWT_SECRET=⟦super-secret-key⟧
    DB_PASSWORD=⟦a&b;c,d(e)9⟧ npm start
    DB_PASSWORD='⟦§ecr3tP@ss⟧'
    DB_PASSWORD=⟦tC(Q7!7rB[u%L9⟧
    PIN=⟦482913⟧
    password: <w>
    password: ⟦swordfish⟧↵host: db
    user: ann password: ⟦swordfish⟧ host: db
    password: >-↵  <v>
    POSTGRES_PASSWORD: ⟦mySecretPassword⟧
    DB_PASSWORD='⟦#Winter24⟧'
    client_secret: <v>
    aws_secret_access_key = <b>
    spring.datasource.password=<m>
    passphrase: "⟦correct horse battery staple⟧"
    {"apiKey": "<v>"}
    {"auth": "<b>"}
    {\"password\":\"<p>\"}
    {user: 'ann', pass: '<m>'}
    token := "<v>"
    'secret' => '<v>'
    API_KEY ?= <v>
    const apiKey: string = ´<v>´;
    const KEY: &str = "<h>";
    var password string = "<m>"
    char password[] = "<m>";
    private static final String DB_PASSWORD = "<p>";
    secret = []byte("<v>")
    PASSWORD=§{PASSWORD:-<m>}
    const secret = process.env.JWT_SECRET || '<v>'
    if (password === '<m>') {
    **Password:** <p>
    password = “<m>”
  `,
  calls: lines`
    define('DB_PASSWORD', '<p>');
    define('AUTH_KEY', '<v>');
    ds.setPassword("<m>")
    os.environ["API_TOKEN"] = "<v>"
    os.getenv("DB_PASSWORD", "<m>")
    connect(host="db", password="<w>")
    requests.get(url, auth=("ann", "<m>"))
    smtp.login("ann@example.com", "<w>")
    DriverManager.getConnection(url, "root", "<m>")
    jwt.sign(payload, '<v>')
    page.fill('#password', '<m>')
  `,
  'markup and pairs': lines`
    <password><p></password>
    <wsse:Password Type="text"><m></wsse:Password>
    <add key="ApiKey" value="<v>" />
    <property name="password"><m></property>
    <key>APIToken</key> <string><v></string>
    {"name": "DB_PASSWORD", "value": "<p>"}
    - name: API_TOKEN↵  value: <v>
    {"value": "<v>", "name": "API_TOKEN"}
    ParameterKey=DBPassword,ParameterValue=<m>
    variable "db_password" { type = string default = "<m>" }
    | password | <p> |
    | API key | ´<v>´ |
    | User | Password |↵|---|---|↵| ann | <m> |↵| bob | <p> |
  `,
  'files and SQL': lines`
    INSERT INTO users (id, name, password) VALUES (1, 'bob', '<p>')
    insert into clients (created, api_key, note) values (now(), '<v>', 'staging')
    Server=db;User Id=sa;Password=<p>;Encrypt=true
    AccountName=shop;AccountKey=<b>;EndpointSuffix=example.net
    host=db user=app password=<m> dbname=shop
    machine api.example.com login ann password <w>
    //registry.example.com/:_authToken=<u>
    db.example.com:5432:shop:app:<m>
    requirepass <w>
    CREATE USER ann IDENTIFIED BY '<p>';
    alter role ann with password '⟦swordfish⟧';
  `,
  URLs: lines`
    psql postgres://app:<v>@db.example.com/bookings
    redis://:<p>@cache:6379/0
    mongodb+srv://app:⟦p@ss/w#rd⟧@db.example.com/shop
    git clone https://<h>@git.example.com/lakeside/site.git
    https://<h>:x-oauth-basic@git.example.com/a.git
    SENTRY_DSN=https://<h>@o1.ingest.example.com/42
    app:<m>@tcp(db:3306)/shop
    jdbc:oracle:thin:scott/<m>@db:1521/x
    curl 'https://maps.example.com/geocode?key=<v>&q=lake'
    curl 'https://files.example.com/a.zip?sv=2024&sig=<v>'
    https://s3.example.com/a?X-Amz-Expires=60&X-Amz-Signature=<h>
    https://app.example.com/callback?code=<v>&state=1
    https://api.example.com/weather?q=Oslo&appid=<h>
    https://hooks.slack.com/services/⟦T01/B02/<v>⟧
    https://discord.com/api/webhooks/⟦1234567890/<v>⟧
    SLACK_WEBHOOK_URL=https://chat.example.com/hooks/<v>
  `,
  prose: lines`
    the admin password is <p>
    the password is ⟦swordfish⟧.
    The password for the staging database is <m>, try again
    log in with password <p>
    I changed the password to <m>
    here is my key: <v>
    here's the new API key <v>
    my token is ´<v>´
    the api key is↵<v>
    use this token for the deploy: <v>
    I pasted the token here <v>
    use <m> as the password
    log in as admin / <m>
    creds are ann / <m>
    user ann, pw <m>
    das Passwort ist <m>
    la contraseña es <m>
    le mot de passe est <m>
    senha: <m>
    пароль: <m>
    数据库密码是<m>
  `,
  shapes: lines`
    use ⟦gh^p_<v>0a1B2c3D4e5F⟧ for the push
    ⟦gl^pat-<v>⟧
    ⟦s^k-proj-<v>-<v>⟧
    ⟦xo^xb-1234567890-1234567890-<v>⟧
    ⟦S^G.<v>.<v>⟧
    ⟦e^yJ<v>.<v>.<v>⟧
    ⟦123456789:A^A<v>Zk2Rv9Xw4⟧
    ⟦dck^r_pat_<v>⟧
  `,
  'private keys': lines`
    key ⟦-----BEGIN PRIV^ATE KEY----- <b> <b> Ab== -----END PRIV^ATE KEY-----⟧ end
    ⟦-----BEGIN RSA PRIV^ATE KEY----- Proc-Type: 4,ENCRYPTED DEK-Info: AES-128-CBC,<h> <b>⟧
    "⟦-----BEGIN PRIV^ATE KEY-----\n<b>\n<b>\n-----END PRIV^ATE KEY-----⟧\n"
    ⟦<b> <b> -----END OPENSSH PRIV^ATE KEY-----⟧
    ⟦-----BEGIN PRIV^ATE KEY-----⟧↵⟦<b>⟧↵⟦-----END PRIV^ATE KEY-----⟧↵next
  `,
};

export const LOOK_ALIKES: Record<string, string[]> = {
  'hashes and ids': lines`
    git checkout 9fceb02d0ae598e95dc970b74767f19372d61af8
    open booking 3f2a9c1e-7b4d-4e8a-9c21-5d6e7f8a9b0c
    session_id: 3f2a9c1e-7b4d-4e8a-9c21-5d6e7f8a9b0c
    resume session 3f2a9c1e7b4d4e8a9c215d6e7f8a9b0c
    Idempotency-Key: 3f2a9c1e-7b4d-4e8a-9c21-5d6e7f8a9b0c
    cache key: 9fceb02d0ae598e95dc970b74767f193
    key_id=9fceb02d0ae598e95dc970b7
    docker pull node:20@sha256:9fceb02d0ae598e95dc970b74767f19372d61af8
    [fix/refresh-token 4b825dc1] Retry once
    gpg --recv-key 9FCEB02D0AE598E9
    key: npm-linux-x64-v2
  `,
  counts: lines`
    llm --max-tokens 4096
    max_tokens=2048
    input_tokens: 1234567
    token: 512
    password_min_length: 12
    TOKEN_TTL=3600
    pass: 1204 fail: 0
    --- PASS: TestE2E_V2Login (0.02s)
    seed=1234567890
  `,
  'types and code': lines`
    password: z.string()
    password: string
    password?: string;
    token: Optional[str] = None
    password: SecretStr
    password: Password
    const token = getToken(request)
    const token = await login()
    password = input("Password: ")
    self.password = password
    { password: hashedPassword, token: jwt }
    connect(user=user, password=pw)
    api_key=settings.API_KEY
    token = tokens[0]
    primary_key=True
    password = models.CharField(max_length=128)
    password VARCHAR(255) NOT NULL
    if (token === undefined) return
    "token=" + token
    ["username", "password", "email"]
    <input type="password" name="password" placeholder="Password">
    <li key={item.id}>
    credentials: 'include'
    const TOKEN_KEY = 'auth_token'
    "jsonwebtoken": "^9.0.2"
    "password": "Password is required"
    id-token: write
    secrets: inherit
  `,
  references: lines`
    curl -H "Authorization: Bearer $TOKEN" https://api.example.com
    deploy --token $TOKEN
    export API_KEY=§{API_KEY}
    token: §{{ secrets.DEPLOY_TOKEN }}
    password: "{{ vault_db_password }}"
    apiKey: process.env.MAPS_KEY
    password = var.db_password
    password: !Ref DbPassword
    set PASSWORD=%DB_PASSWORD%
    TOKEN=$(gh auth token) run
    API_KEY=<your-key>
    API_KEY=<your api key>
    API_KEY=your_api_key_here
    OPENAI_API_KEY=sk-...
    GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxx
    Authorization: Bearer YOUR_TOKEN
    password: ********
    DB_PASSWORD= DB_HOST=localhost
    password: ""
    postgres://app:§{DB_PASSWORD}@db/shop
    postgres://user:password@localhost/shop
    curl -u "$USER:$PASS" example.com
    mysql -u root -p"$MYSQL_PWD" shop
    password: op://vault/db/password
  `,
  'names that describe': lines`
    deploy --token-file /run/secrets/deploy
    token_url: https://id.example.com/oauth2/token
    secret_name: prod-db-2
    secretName: tls-cert
    aws secretsmanager get-secret-value --secret-id prod/db2
    tokenizer: cl100k_base
    token_type: bearer
    author: ann1990
    sort --key=2 pitches.csv
    sort key: created_at
    AUTH_PROVIDER=auth0
    PWD=/home/ann/shop
    private_key: ~/.ssh/id_ed25519
    ssl_key = server.key
    GOOGLE_APPLICATION_CREDENTIALS=./service.json
    proxy_pass http://app:3000;
    PasswordAuthentication no
    src/auth/token.ts:42:7
    docker build --secret id=npm,src=.npmrc .
  `,
  commands: lines`
    docker login --password-stdin images.example.com
    mkdir -p build/reports
    docker run -p 8080:80 -u 1000:1000 site
    docker run -u node -p 3000:3000 site
    docker run --name mongo -p 27017:27017 mongo
    mysql -u root -p shop
    mysql -h db -P 3306 -u root -p
    psql -U app -p 5432 shop
    ssh -p 2222 pi@gate.example.com
    git clone ssh://git@git.example.com/lakeside/site.git
    git clone git@example.com:lakeside/site.git
    http://localhost:3000/@vite/client
    npm install next-auth@5.0.0 js-tokens@9.0.1
    kubectl get secret db-credentials-v2 -o yaml
    kubectl create secret generic db
    grep -rn password src/
    openssl rsa -passin env:KEY_PASS
    gh auth login --with-token < token.txt
    passwd ann
  `,
  prose: lines`
    the password reset page is blank
    the password is wrong
    the password is hashed with bcrypt
    the password is incorrect.
    the password is base64-encoded
    the token is expired
    the key is user_id
    Error: invalid token: signature mismatch
    password: must be at least 8 characters
    Fix auth: handle expired sessions
    use bearer authentication
    add a --password flag to the CLI
    the tests pass 100% of the time
    pass --force to overwrite
    hash the password sha256 first
    store the token in localStorage
    it starts with -----BEGIN RSA PRIVATE KEY----- and ends likewise
    | Token | Meaning |↵|---|---|↵| ident | A name |
  `,
};
