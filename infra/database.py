"""Aurora PostgreSQL Serverless v2, its two logins, their rotation, and RDS Proxy."""

from typing import Any

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_kms as kms
from aws_cdk import aws_rds as rds
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from infra.network import DATA_SUBNETS, FUNCTION_SUBNETS, Network
from infra.options import Options
from infra.policies import acknowledge, retain

NAME = "memoryops"
PORT = 5432
# Without a proxy each function instance holds one, and so do retired instances until they time out.
SMALL_MAX_CONNECTIONS = 200

_ENGINE = rds.DatabaseClusterEngine.aurora_postgres(version=rds.AuroraPostgresEngineVersion.VER_18_4)
_PARAMETERS = {
    "rds.force_ssl": "1",
    # Statements and the details of errors can quote memories.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}
_UNPOOLED = {"max_connections": str(SMALL_MAX_CONNECTIONS), "idle_session_timeout": "300000"}


class Database(Construct):
    def __init__(self, scope: Construct, options: Options, network: Network, key: kms.IKey) -> None:
        super().__init__(scope, "Database")
        is_small = options.profile == "small"
        # Only `migrate` logs in as the owner. The others' login owns nothing, so row-level security binds it.
        self.owner = rds.DatabaseSecret(self, "Owner", username="memoryops_owner", dbname=NAME)
        self.login = rds.DatabaseSecret(self, "Login", username="memoryops_login", dbname=NAME)
        self.firewall = network.admit_functions(self, PORT)
        subnets = rds.SubnetGroup(
            self, "Subnets", vpc=network.vpc, vpc_subnets=DATA_SUBNETS, description="MemoryOps data"
        )
        parameters = rds.ParameterGroup(
            self,
            "Parameters",
            engine=_ENGINE,
            parameters=_PARAMETERS | (_UNPOOLED if is_small else {}),
            removal_policy=RemovalPolicy.RETAIN,
        )
        shared: dict[str, Any] = {
            "engine": _ENGINE,
            # An upgrade behind the template's back would leave snapshots that its version cannot restore.
            "writer": rds.ClusterInstance.serverless_v2(
                "Writer", publicly_accessible=False, auto_minor_version_upgrade=False
            ),
            # Never 0: resuming takes longer than a webhook's sender waits, and the sweep would keep it awake.
            "serverless_v2_min_capacity": 0.5,
            "serverless_v2_max_capacity": 4 if is_small else 16,
            "vpc": network.vpc,
            "subnet_group": subnets,
            "security_groups": [self.firewall],
            "port": PORT,
            "parameter_group": parameters,
            "storage_encrypted": True,
            "storage_encryption_key": key,
            "backup": rds.BackupProps(retention=Duration.days(14)),
            "deletion_protection": True,
            "removal_policy": RemovalPolicy.RETAIN,
        }
        self.cluster: rds.DatabaseCluster | rds.DatabaseClusterFromSnapshot
        if options.database_snapshot is None:
            credentials = rds.Credentials.from_secret(self.owner)
            self.cluster = rds.DatabaseCluster(
                self, "Cluster", credentials=credentials, default_database_name=NAME, **shared
            )
        else:
            self.cluster = rds.DatabaseClusterFromSnapshot(
                self,
                "Cluster",
                snapshot_identifier=options.database_snapshot,
                snapshot_credentials=rds.SnapshotCredentials.from_secret(self.owner),
                **shared,
            )
        retain(self.owner, self.login, self.firewall, subnets)
        acknowledge(self.cluster, "RDS6", "Logins use passwords from Secrets Manager, rotated monthly.")


class Rotation(Construct):
    def __init__(self, scope: Construct, options: Options, network: Network, database: Database) -> None:
        super().__init__(scope, "Rotation")
        assert database.cluster.secret is not None
        attached = {"Owner": database.cluster.secret, "Login": database.login.attach(database.cluster)}
        for name, secret in attached.items():
            rotator = secretsmanager.HostedRotation.postgre_sql_single_user(
                # Unnamed, it would have the same name in every stage.
                function_name=f"{options.service}-rotate-{name.lower()}",
                vpc=network.vpc,
                vpc_subnets=FUNCTION_SUBNETS,
                security_groups=[network.functions],
            )
            secretsmanager.RotationSchedule(
                self,
                name,
                secret=secret,
                hosted_rotation=rotator,
                automatically_after=Duration.days(30),
                rotate_immediately_on_update=False,
            )


class Proxy(Construct):
    def __init__(self, scope: Construct, network: Network, database: Database) -> None:
        super().__init__(scope, "Proxy")
        self.proxy = rds.DatabaseProxy(
            self,
            "Proxy",
            proxy_target=rds.ProxyTarget.from_cluster(database.cluster),
            secrets=[database.login],
            vpc=network.vpc,
            vpc_subnets=DATA_SUBNETS,
            security_groups=[network.admit_functions(self, PORT)],
            require_tls=True,
            client_password_auth_type=rds.ClientPasswordAuthType.POSTGRES_SCRAM_SHA_256,
            # The default would hold a request for two minutes while the database is down.
            borrow_timeout=Duration.seconds(5),
        )
