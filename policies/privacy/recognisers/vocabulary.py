"""Words that say nothing about a person."""

from policies.privacy.scanning import words

_ACCOUNTS = words("""
    root admin administrator superuser sysadmin system daemon bin sys sync adm lp mail news uucp proxy backup nobody
    operator guest anonymous unknown default none null nil undefined true false user username test demo public shared
    local localhost www www-data web http httpd apache nginx tomcat ftp sshd ssh git gitlab github jenkins runner ci
    cron postgres postgresql mysql mariadb oracle sa redis mongo mongodb elastic elasticsearch kibana kafka zookeeper
    rabbitmq hadoop hdfs yarn spark hive nova docker kubelet kubernetes prometheus grafana loki alertmanager nagios
    zabbix vault consul ubuntu debian centos ec2-user azureuser core vagrant ansible terraform deploy deployer app
    application api service worker node bot monitor monitoring syslog postfix ntp dbus polkitd messagebus readonly
    support ops oncall dev staging prod production viewer contributor editor owner firstwatch argocd flux helm
    dependabot renovate oauth2 x-access-token
""")
_PREFIXES = (b"svc_", b"svc-", b"sa-", b"system", b"service-", b"kube-", b"_")
_SUFFIXES = (b"service", b"-svc", b"_svc", b"-bot", b"_bot", b"-sa", b"_app", b"_ro", b"_rw", b"-controller", b"-api")

# A username that is also one of these is masked where it is given as a username, and not in every sentence.
ORDINARY = words("""
    a about access account accounts action active activity after again agent alert all already also an and answer any
    are array as at attempt auth authentication available bad be because been before being blank block blocked bool
    boolean both but by cache call can cannot cart cause change changed changes check checkout client cluster code
    config connection context correct could count created credentials current data database db denied description
    details dict did disabled disk do does down email empty enabled error errors event events evidence exists expired
    expires failed failure field file final for found from get given group had has have he here host how id identity if
    in incident incorrect index info input instance int integer interface invalid is it items its job key keys label
    last level limit line list load lock locked log logged login logs lookup master max may me memory message method min
    mismatch missing mode must my name needed network new next no not now number object of off ok old on one only
    optional or order orders other our out page pass password path payment payments pending per permissions please pod
    policy port primary process profile prompt properties provided query queue read record redacted rejected report
    request requests required reset result retry role run search secret self server session sessions set settings should
    since so source space state status step str string success successful supplied table task text that the their them
    then there these they this time timeout to token too total try type unavailable unchanged unset until up update
    updated url use used users using valid value version via warning was we were what when where which while who will
    with without would write wrong you your
""")


def is_system_account(name: bytes) -> bool:
    return name in _ACCOUNTS or name.startswith(_PREFIXES) or name.endswith(_SUFFIXES)
