// A second cell, with a database, a virtual host and a conductor of its own. It exists only while a scenario needs it.
import { waitFor } from "../../support/wait";
import { Daemon } from "../machine/daemon";
import { services } from "../machine/host";
import { words } from "../machine/shell";
import { kubectl, setSecret } from "./kubectl";
import { novaApi, novaScheduler, rabbitmqctl } from "./openstack";
import { authority, nova } from "./openstack-api";

const transportUrl = `rabbit://nova:lab-rabbit-password@${authority("rabbitmq-nova")}/cell2`;
const connection = "mysql+pymysql://root@localhost/nova_cell2?unix_socket=/run/mysqld/mysqld.sock";

/** For a pool's `controlPlane.transportUrl`. */
export const secondCellUrl = { secret: "nova-cell2", key: "transport-url" };

const conductor = new Daemon(
  services,
  "nova-conductor-cell2",
  words("nova-conductor --config-file /etc/nova/nova.conf --config-file /etc/nova/cell2.conf"),
);

const sql = (query: string): Promise<string> => services.run(["mariadb", "--skip-column-names", "--execute", query]);

export async function createSecondCell(): Promise<void> {
  const conf = `[DEFAULT]\ntransport_url = ${transportUrl}\n[database]\nconnection = ${connection}\n`;
  await services.write("/etc/nova/cell2.conf", conf);
  // Copying cell0's tables is faster than migrating an empty database.
  await services.sh(`
    mariadb --execute "create or replace database nova_cell2 character set utf8"
    { mariadb-dump --no-data nova_cell0; mariadb-dump nova_cell0 alembic_version; } | mariadb nova_cell2
    ${rabbitmqctl} add_vhost cell2
    ${rabbitmqctl} set_permissions --vhost cell2 nova '.*' '.*' '.*'
    nova-manage cell_v2 create_cell --name cell2 --transport-url '${transportUrl}' --database_connection '${connection}'`);
  await setSecret(secondCellUrl.secret, { [secondCellUrl.key]: transportUrl });
  await Promise.all([conductor.start(), relearnCells()]);
}

export async function removeSecondCell(): Promise<void> {
  await conductor.stop();
  const cell = await sql("select uuid from nova_api.cell_mappings where name = 'cell2'");
  if (cell) await services.sh(`nova-manage cell_v2 delete_cell --force --cell_uuid ${cell}`);
  await relearnCells();
  await sql("drop database if exists nova_cell2");
  await services.sh(`${rabbitmqctl} delete_vhost cell2`);
  await kubectl(["delete", "secret", "--ignore-not-found", secondCellUrl.secret]);
}

/** nova's API and its scheduler read the list of cells once. */
async function relearnCells(): Promise<void> {
  await Promise.all([novaApi, novaScheduler].map((daemon) => daemon.whileStopped(() => Promise.resolve())));
  await waitFor("nova's API", () => nova.get("/os-services"), 300);
}

/** The cells in whose own databases a server is. */
export async function cellsOf(server: string): Promise<string[]> {
  const holders = Object.entries({ cell1: "nova", cell2: "nova_cell2" }).map(
    ([cell, database]) => `select '${cell}' from ${database}.instances where uuid = '${server}'`,
  );
  return words(await sql(holders.join(" union ")));
}
