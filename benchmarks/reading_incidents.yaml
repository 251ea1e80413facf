# Fiction, model-labelled. Each sentence is reported on 10 March 2026. `for` and `against` are
# its stance; `neither` is about the subject and takes no side; `elsewhere` has the wrong place,
# actor or time. The reader's weights are fitted on `tune` and never on `check`.
tune:
  Dock workers at Port Averly are on strike.:
    for:
      - Crane operators walked out at dawn.
      - Dockers at Port Averly downed tools on Monday over pay.
      - Pickets blocked the gates of the container terminal as the stoppage entered its third day.
      - The union confirmed that its members at the port have stopped work.
      - The port authority did not deny that dock workers are on strike.
      - STEVEDORES AT PORT AVERLY BEGAN AN INDEFINITE STRIKE TODAY, RADIO REPORTS SAY.
      - No ship has been unloaded since the dockers began their walkout.
    against:
      - The port authority denied that any strike is under way.
      - There is no strike at Port Averly.
      - Dock workers reported for their shifts as usual this morning.
      - The union called off the strike after a pay deal.
      - Rumours of a walkout at Port Averly are false, the harbour master said.
      - The strike at Port Averly has ended.
      - A spokesman dismissed reports that dock workers at Port Averly are on strike.
    neither:
      - Are dock workers at Port Averly on strike?
      - If dock workers at Port Averly strike, exports will suffer.
      - Port Averly employs about 900 dock workers.
      - The dockers' union was formed after the war.
      - Dock workers at Port Averly earn less than those inland.
      - The port installed two new cranes.
      - Reporters asked whether the dockers were on strike.
      - The union declined to say whether a strike had begun.
      - Dock workers at Port Averly will vote next week on whether to strike.
    elsewhere:
      - Dock workers at Port Selden are on strike.
      - Dock workers at Port Averly went on strike in 2019.
      - Teachers in Averly are on strike.
      - There is no strike at Port Selden.
      - Dockers in Rotterdam walked out on Monday.
  Shipments through Port Averly will be late.:
    for:
      - Carriers warned customers to expect delays of up to a week at Port Averly.
      - Fourteen vessels are waiting at anchor and cargo is piling up on the quay.
      - Our containers are stuck at the port and will miss their delivery date.
      - Shipments through Port Averly will probably be late.
    against:
      - Cargo is moving through Port Averly on schedule.
      - The shipping line said it expects no delays.
      - Delays to shipments at Port Averly are unlikely.
    neither:
      - Port Averly handled two million tonnes of cargo last year.
      - Most shipments through Port Averly are grain and timber.
      - Port Averly has a new customs office.
      - Will shipments through Port Averly be late?
      - Shipments would be late if the channel were closed.
    elsewhere:
      - Shipments through Hamburg will be late.
  The Karsk Liberation Front bombed the Dorna pipeline.:
    for:
      - The Karsk Liberation Front claimed responsibility for the blast on the Dorna pipeline.
      - Police said Karsk Liberation Front fighters planted the explosives that ruptured the pipeline.
      - KLF rebels blew up a section of the Dorna oil pipeline overnight.
      - Investigators blamed the pipeline bombing on the Karsk Liberation Front.
    against:
      - The Karsk Liberation Front denied any role in the pipeline explosion.
      - Engineers found that corrosion, not a bomb, caused the Dorna pipeline to burst.
      - Police have ruled out the Karsk Liberation Front as a suspect in the pipeline attack.
      - It is not true that the Karsk Liberation Front bombed the Dorna pipeline.
    neither:
      - The Dorna pipeline carries crude oil to the coast.
      - The Dorna pipeline is 400 kilometres long.
      - The Karsk Liberation Front held a congress in the mountains.
      - Police are investigating whether the Karsk Liberation Front bombed the pipeline.
      - The Karsk Liberation Front was founded by former miners.
      - The Karsk Liberation Front threatened to bomb the Dorna pipeline.
    elsewhere:
      - The Karsk Liberation Front bombed the Velm pipeline.
      - The Red Dawn Brigade bombed a pipeline in Colombia.
  Cholera is spreading in Lindau Province.:
    for:
      - Clinics in Lindau Province admitted 240 new cholera patients this week, twice as many as last week.
      - The outbreak of cholera has reached three more villages.
      - Health workers say cholera cases are rising fast.
      - Doctors fear that they cannot contain the cholera epidemic in Lindau Province.
    against:
      - The health ministry said no cases of cholera have been found in Lindau Province.
      - All samples tested negative for cholera.
      - The cholera outbreak is over, the governor announced.
      - Officials rejected claims that cholera is spreading.
    neither:
      - Cholera is caused by a bacterium found in dirty water.
      - Unless the wells are chlorinated, cholera could spread in Lindau Province.
      - Lindau Province has four hospitals.
      - Cholera can be treated with oral salts.
      - The governor of Lindau Province opened a road.
      - A cholera vaccine is made in two doses.
    elsewhere:
      - Cholera is spreading in Yemen.
      - Measles is spreading in Lindau Province.
      - Cholera spread through Lindau Province in 1994.
  Norvane Bank has suffered a data breach.:
    for:
      - Hackers stole the records of 80,000 Norvane Bank customers.
      - Norvane Bank admitted that intruders had accessed its customer database.
      - Account details taken from the bank are being sold on a criminal forum.
      - Staff did not realise that attackers had broken into Norvane Bank's servers and copied files.
    against:
      - Norvane Bank said its systems have not been compromised.
      - An audit found no evidence that any data was taken from Norvane Bank.
      - The bank called the reported breach a hoax.
      - I don't think Norvane Bank was hacked.
    neither:
      - Norvane Bank opened a branch in the old town.
      - Norvane Bank keeps its customer data in two centres.
      - Norvane Bank has hired a new head of security.
      - Norvane Bank would neither confirm nor deny a breach.
      - In the event of a data breach, Norvane Bank must tell the regulator.
      - It is unclear whether Norvane Bank has been breached.
    elsewhere:
      - Castell Bank has suffered a data breach.
      - Hackers stole customer records from Tessaly Airlines.
  Troops are massing on the Ostrel border.:
    for:
      - Satellite images show two new armoured brigades camped near the Ostrel border.
      - Villagers saw long columns of tanks heading for the frontier.
      - The army has sent thousands of reinforcements to the border.
    against:
      - The defence ministry denied any build-up of forces.
      - Soldiers are pulling back from the Ostrel border.
      - Monitors saw no unusual military activity along the border.
    neither:
      - The Ostrel border runs for 300 kilometres through forest.
      - Traders cross the Ostrel border with fruit and cloth.
      - The troops were issued new boots.
      - Should troops mass on the Ostrel border, the council will meet.
    elsewhere:
      - Troops are massing on the Syrian border.
  The Tarn river has flooded Millbrook.:
    for:
      - Water is waist-deep in the streets of Millbrook after the Tarn burst its banks.
      - Rescuers used boats to reach families trapped in flooded homes.
      - The river overflowed during the night and swamped the town centre.
    against:
      - The flood defences held and Millbrook stayed dry.
      - The Tarn peaked well below the top of its banks.
      - The mayor said reports of flooding were untrue.
    neither:
      - Millbrook lies on the east bank of the Tarn.
      - Anglers fish the Tarn for trout.
      - Millbrook's flood insurance scheme has a new manager.
      - The Tarn river rises in the northern hills.
      - Has the Tarn flooded Millbrook?
    elsewhere:
      - The Danube has flooded Passau.
  Minister Helena Voss will resign.:
    for:
      - Voss has told colleagues that she is stepping down on Friday.
      - Aides say the minister has already written her resignation letter.
      - Helena Voss is expected to quit the cabinet.
    against:
      - Voss said she has no intention of leaving her post.
      - The minister refused to resign.
      - Helena Voss vowed to stay on until the election.
    neither:
      - Helena Voss visited a school on Tuesday.
      - Minister Helena Voss trained as a lawyer.
      - Voss presented the transport budget.
      - The opposition demanded that Helena Voss resign.
      - Many voters hope that Helena Voss will resign.
    elsewhere:
      - Minister Tomas Reik will resign.
  There is a fuel shortage in Calder.:
    for:
      - Petrol stations across Calder have run dry.
      - Drivers queued for six hours to buy diesel.
      - The city began rationing petrol on Sunday.
    against:
      - Fuel supplies in Calder are plentiful.
      - Filling stations are well stocked and there are no queues.
    neither:
      - Calder has twelve petrol stations.
      - Calder gets its fuel by rail.
      - The fuel depot in Calder was repainted.
      - The council discussed what it would do if fuel ran short.
    elsewhere:
      - There is a fuel shortage in Lagos.
      - There is a shortage of nurses in Calder.
  The Brenn power station is not operating.:
    for:
      - The Brenn power station shut down after a turbine fire.
      - The plant has produced no electricity since Saturday.
      - Both reactors at Brenn remain offline.
    against:
      - The Brenn power station is running at full output.
      - The operator denied that the plant had been shut down.
      - Engineers restarted the Brenn power station this morning.
    neither:
      - The Brenn power station was designed by a Swiss firm.
      - The Brenn power station has two cooling towers.
      - Brenn power station is owned by a pension fund.
    elsewhere:
      - The Halden power station is not operating.
  The airport is closed.:
    for:
      - All flights have been grounded and the terminal is locked.
      - Authorities shut the airport after the storm.
      - The runway is out of use until further notice.
    against:
      - Planes are landing and taking off as normal.
      - The airport's manager said that it has not closed.
    neither:
      - The airport is ten miles from the city.
      - A new cafe is planned for the airport.
      - The airport has one runway.
    elsewhere:
      - The railway station is closed.
  The attackers gained access through a phishing email.:
    for:
      - An employee opened a malicious attachment, which gave the intruders their foothold.
      - The intrusion began with a fake invoice sent to the finance team's inbox.
    against:
      - Forensic analysts found that no phishing message was involved.
      - The attackers got in through an unpatched VPN server, not by email.
    neither:
      - Phishing emails often imitate banks.
      - The attackers have not been identified.
      - Staff receive training on phishing every year.
  Food prices are rising in Tessaly.:
    for:
      - Bread costs twice what it did in January.
      - Shoppers in Tessaly complain that rice and oil get dearer every week.
    against:
      - The price of staples fell for a third month.
      - Food prices in Tessaly are stable.
    neither:
      - Tessaly imports most of its food.
      - The statistics office publishes food prices on Fridays.
    elsewhere:
      - Rents are rising in Tessaly.
      - Food prices are rising in Egypt.
check:
  Nurses at Saint Orrin Hospital are on strike.:
    for:
      - Ward staff walked off the job at seven this morning.
      - Hundreds of nurses joined the picket line outside Saint Orrin Hospital.
      - Operations were cancelled because of the nurses' walkout.
      - The hospital acknowledged that its nurses are striking.
    against:
      - Managers denied that any industrial action is taking place.
      - The nurses returned to work on Monday.
      - Talk of a strike is baseless, the union's secretary said.
      - No nurse has stopped work.
    neither:
      - Is there a strike at Saint Orrin Hospital?
      - Nurses at Saint Orrin Hospital will strike if talks fail.
      - Saint Orrin Hospital has 400 nurses.
    elsewhere:
      - Nurses at Greyfield Hospital are on strike.
      - Nurses at Saint Orrin Hospital were on strike in 2011.
      - Bus drivers are on strike.
  A wildfire is threatening the town of Esker.:
    for:
      - Flames came within a mile of the first houses in Esker.
      - Residents were ordered to leave as the forest fire advanced on the town.
      - Firefighters say the blaze is out of control and moving towards Esker.
    against:
      - The fire has been put out and Esker is safe.
      - The fire service said the town is in no danger.
      - The sheriff disputed reports that a wildfire is threatening Esker.
    neither:
      - Esker has a volunteer fire brigade.
      - Nobody knows whether the fire will reach Esker.
    elsewhere:
      - A wildfire is threatening Athens.
      - A wildfire threatened the town of Esker twenty years ago.
  Halcyon Freight is about to go bankrupt.:
    for:
      - Halcyon Freight missed a bond payment and has hired insolvency lawyers.
      - The haulier will run out of cash within days, its auditors warned.
      - Halcyon Freight is preparing to file for bankruptcy protection.
      - Analysts think it highly likely that Halcyon Freight will collapse.
    against:
      - Halcyon Freight reported record profits and has no debt.
      - The company denied that it is close to insolvency.
      - Bankruptcy is highly unlikely, the lenders of Halcyon Freight said.
    neither:
      - Halcyon Freight runs 300 lorries.
      - Suppliers wonder if Halcyon Freight is about to go bankrupt.
    elsewhere:
      - Meridian Foods is about to go bankrupt.
  The Sable Group is smuggling weapons through Torvik.:
    for:
      - Customs officers in Torvik found 200 rifles hidden in a Sable Group container.
      - An informant says the Sable Group moves guns through the town every month.
      - A former driver confessed to carrying illegal arms for the Sable Group.
    against:
      - A search of the Sable Group's warehouse in Torvik found no weapons.
      - The Sable Group rejected the allegation that it traffics arms.
      - Prosecutors cleared the Sable Group of gun running.
    neither:
      - The Sable Group has an office in Torvik.
      - Did the Sable Group smuggle weapons through Torvik?
    elsewhere:
      - The Sable Group is smuggling weapons through Marseille.
      - The Corvin Cartel is smuggling weapons through Torvik.
  The bridge at Anselm is closed.:
    for:
      - Police have sealed off the Anselm bridge after cracks were found.
      - Traffic is being diverted because the bridge is shut.
      - No vehicles are allowed to cross the bridge.
    against:
      - The bridge at Anselm reopened at noon.
      - Cars are crossing the bridge normally.
      - Contrary to earlier reports, the bridge has not been closed.
    neither:
      - The bridge at Anselm is made of steel.
      - If the wind rises, the bridge at Anselm will be closed.
    elsewhere:
      - The bridge at Kestrel Bay is closed.
  Ransomware has hit the Velden water utility.:
    for:
      - Attackers encrypted the utility's computers and demanded two million euros.
      - The Velden water utility confirmed a ransomware attack on its billing systems.
      - Staff found a ransom note on their screens and cannot open any files.
    against:
      - The utility said the outage was a power fault and not a cyberattack.
      - Investigators found no sign of ransomware at the Velden water utility.
      - The director denied that the network had been attacked.
    neither:
      - The Velden water utility serves 90,000 homes.
      - The utility held a drill on what to do in case ransomware hits.
    elsewhere:
      - Ransomware has hit the Ashby water utility.
  Protests are growing in Maren.:
    for:
      - Twenty thousand people marched through Maren, far more than last week.
      - The demonstrations have spread to the suburbs.
      - Crowds in the main square are getting bigger every night.
    against:
      - The protests in Maren have fizzled out.
      - Only a handful of demonstrators turned up, fewer than before.
      - The streets of Maren are calm and empty.
    neither:
      - Protests in Maren need a permit.
      - The governor asked if the protests were growing.
    elsewhere:
      - Protests are growing in Tbilisi.
      - Protests grew in Maren in 1989.
  The wheat harvest in Oster will fail.:
    for:
      - Drought has killed most of the wheat in Oster.
      - Farmers expect to lose nearly their whole crop.
      - The wheat harvest in Oster will almost certainly fail.
    against:
      - Oster is heading for a bumper wheat crop.
      - The ministry does not expect the harvest to fail.
      - There is little chance that the wheat harvest in Oster will fail.
    neither:
      - Wheat in Oster is harvested in August.
      - Bread would cost more if the harvest failed.
    elsewhere:
      - The wheat harvest in Kansas will fail.
  General Idris Kole has been arrested.:
    for:
      - Soldiers took General Kole into custody at his home.
      - The general is being held at a military prison, his lawyer said.
      - His family did not know that Idris Kole had been detained.
    against:
      - General Kole remains at large.
      - The army denied detaining the general.
      - Reports that Idris Kole has been arrested are wrong.
    neither:
      - General Idris Kole commands the northern division.
      - Activists called for General Idris Kole to be arrested.
    elsewhere:
      - General Petra Lund has been arrested.
  The ceasefire in Dravia is holding.:
    for:
      - No shots have been fired in Dravia since the truce began.
      - Observers say both sides are respecting the ceasefire.
    against:
      - Heavy shelling resumed in Dravia overnight.
      - The truce collapsed within hours.
      - The rebels denied that the ceasefire is holding.
    neither:
      - The ceasefire in Dravia was drafted by three diplomats.
      - Aid will be sent provided that the ceasefire holds.
    elsewhere:
      - The ceasefire in Sudan is holding.
unrelated:
  - The museum's spring exhibition opens on Saturday.
  - A local bakery won a prize for its rye bread.
  - The home side lost two goals to one after extra time.
  - Tomorrow will be mild with light winds.
  - Please find the minutes of the meeting attached.
  - The orchestra has appointed a new conductor.
  - Dead fish washed up on the north beach.
  - Interest rates were left unchanged.
  - The library is not open on Sundays.
  - A rare owl was seen in the park.
  - The singer denied that she is engaged.
  - He declined to comment further.
  - Two people were hurt when a car hit a tree.
  - The university will offer a course in Portuguese.
  - House prices rose slightly in February.
  - Thank you for your message.
  - The film has no plot to speak of.
  - Astronomers found a planet with three suns.
  - The school choir walked to the cathedral.
  - Workers painted the town hall clock.
